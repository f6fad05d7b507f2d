-- Each way out of a zone.
local zone = require("judder").zone

local function fail()
  local _ <close> = zone("fails")
  error("on purpose")
end

judder.frame()
do
  local _ <close> = zone("block") -- the first
  assert(select("#", zone("body", function(...) return ... end, 1, nil, nil)) == 3)
  assert(not pcall(zone, "protected", fail))
end

local task = coroutine.wrap(function()
  local _ <close> = zone("task")
  assert(zone("yields", coroutine.yield, "out") == "in")
  assert(not coroutine.resume(coroutine.running()))
  fail()
end)
assert(zone("first", task) == "out")
assert(not zone("second", pcall, task, "in"))

local dead, closed, dropped = coroutine.create(fail), coroutine.create(zone), coroutine.create(zone)
assert(not coroutine.resume(dead))
coroutine.resume(closed, "closed", coroutine.yield)
coroutine.resume(dropped, "dropped", coroutine.yield)
zone("tidy", function()
  coroutine.close(dead)
  coroutine.close(closed)
  dropped = nil
  collectgarbage()
  zone("tidied", type, nil)
end)

local function nest(depth)
  local _ <close> = zone("nested")
  if depth > 1 then nest(depth - 1) end
end
nest(6)

judder.log("careful", "warning")
judder.bookmark("done")
judder.frame()
