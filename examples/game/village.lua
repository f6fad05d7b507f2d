-- The village: each villager is a coroutine that works, trades and rests. Nothing here has to be
-- instrumented, since samples show every function. The one zone is there to give an exact time.
local GOODS = { "grain", "wool", "ore", "timber" }
local MARKET_DAY = 145

local Villager = {}
Villager.__index = Villager

local villagers, lives = {}, {}

local function price_of(good, seller, buyer)
  local distance = math.sqrt((seller.x - buyer.x) ^ 2 + (seller.y - buyer.y) ^ 2)
  return distance / 100 + 10 / (1 + seller.stock[good])
end

function Villager:offers_for(good)
  local offers = {}
  for _, seller in ipairs(villagers) do
    if seller ~= self and seller.stock[good] > 0 then
      offers[#offers + 1] = { seller = seller, price = price_of(good, seller, self) }
    end
  end
  table.sort(offers, function(a, b) return a.price < b.price end)
  return offers
end

function Villager:buy(good)
  local best = self:offers_for(good)[1]
  if not best then return end
  best.seller.stock[good], self.stock[good] = best.seller.stock[good] - 1, self.stock[good] + 1
  best.seller.coins, self.coins = best.seller.coins + best.price, self.coins - best.price
end

function Villager:walk(frames)
  for _ = 1, frames do
    self.x = (self.x + 0.01 * height_at(self.y, self.x) + 1) % 256
    self.y = (self.y + 0.01 * height_at(self.x, self.y) + 1) % 256
    coroutine.yield()
  end
end

function Villager:live()
  self:walk(self.id % 20)
  for day = self.id, math.huge do
    self.stock[self.trade] = self.stock[self.trade] + 1
    self:buy(GOODS[day % #GOODS + 1])
    self:walk(20)
  end
end

-- The mistake: everybody shops in the same frame.
local function hold_market()
  local zone <close> = judder.zone("market day")
  for _, villager in ipairs(villagers) do
    villager:buy("grain")
    villager:buy("wool")
  end
end

for id = 1, 120 do
  local villager = { id = id, x = id * 37 % 256, y = id * 101 % 256, coins = 100, stock = {} }
  for _, good in ipairs(GOODS) do villager.stock[good] = 2 end
  villager.trade = GOODS[id % #GOODS + 1]
  villagers[id] = setmetatable(villager, Villager)
  lives[id] = coroutine.wrap(Villager.live)
end

function update_village(frame)
  for id, live in ipairs(lives) do live(villagers[id]) end
  if frame == MARKET_DAY then hold_market() end
end
