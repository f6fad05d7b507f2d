-- Prints what the coroutine library does in its corners, to compare with Lua's own.
local function show(...)
  local values = table.pack(...)
  for i = 1, values.n do values[i] = type(values[i]) == "table" and "table" or tostring(values[i]) end
  print(values.n, table.concat(values, " | "):sub(1, 200))
end
local create, resume, wrap = coroutine.create, coroutine.resume, coroutine.wrap
local function echo(...) return coroutine.yield(...) end

local co = create(echo)
show(resume(co, 1, nil))
show(resume(co))
show(resume(co, "again"))
for _, count in ipairs({ 18, 19, 20, 21, 5000 }) do
  show(resume(create(echo), table.unpack({}, 1, count)))
  show(wrap(function() return table.unpack({}, 1, count) end)())
end
show(pcall(function() resume() end))
show(pcall(function() resume({}) end))
show(pcall(function() create(1) end))
show(pcall(function() wrap() end))
show(resume(coroutine.running()))
show(wrap(function(main) return resume(main) end)(coroutine.running()))
show(resume(create(error), {}))
show(resume(create(error)))
show(pcall(function() wrap(error)("text") end))
show(pcall(function() wrap(error)(42) end))

local finished = wrap(function() end)
finished()
show(pcall(function() finished() end))
show(pcall(wrap(function()
  local _ <close> = setmetatable({}, { __close = function() error("replaced") end })
  error("original")
end)))

local function descend() return resume(create(descend)) end
show(select(-1, descend()))
local function with_full_stack(...) show(resume(create(table.unpack), {}, 1, 700000)) end
with_full_stack(table.unpack({}, 1, 400000))
local laden = create(function(...) coroutine.yield() end)
resume(laden, table.unpack({}, 1, 400000))
show(resume(laden, table.unpack({}, 1, 700000)))
show(pcall(function() for value in wrap(function() echo(1) echo(2) end) do show(value) end end))
