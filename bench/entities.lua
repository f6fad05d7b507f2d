-- Game logic as scripts have it: methods, small tables, strings, the standard library, and a
-- coroutine for each entity. With "switches" it does nothing but resume and yield.
local Entity = {}
Entity.__index = Entity

function Entity:distance_to(other)
  return math.sqrt((self.x - other.x) ^ 2 + (self.y - other.y) ^ 2)
end

function Entity:nearest(all)
  local near = {}
  for i = self.id % 10 + 1, #all, 10 do
    near[#near + 1] = { entity = all[i], distance = self:distance_to(all[i]) }
  end
  table.sort(near, function(a, b) return a.distance < b.distance end)
  return near[2].entity
end

function Entity:live(all)
  while true do
    local target = self:nearest(all)
    self.label = string.format("%d chases %d", self.id, target.id)
    for _ = 1, 5 do
      self.x, self.y = self.x + (target.y - self.y) / 50, self.y - (target.x - self.x) / 50
      coroutine.yield()
    end
  end
end

local function play()
  local all, minds = {}, {}
  for id = 1, 200 do
    all[id] = setmetatable({ id = id, x = id * 37 % 101, y = id * 59 % 103 }, Entity)
    minds[id] = coroutine.create(Entity.live)
  end
  for _ = 1, 400 do
    for id, mind in ipairs(minds) do assert(coroutine.resume(mind, all[id], all)) end
  end
end

local function switch()
  local generate = coroutine.wrap(function()
    while true do coroutine.yield(1) end
  end)
  for _ = 1, 3000000 do generate() end
end

local start = os.clock()
if ... == "switches" then switch() else play() end
print(string.format('{"cpu_ns": %.0f}', (os.clock() - start) * 1e9))
