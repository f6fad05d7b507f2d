-- Each way of getting into a function, each for long enough to be sampled.
local function spin(seconds)
  local finish = os.clock() + (seconds or 0.03)
  repeat for _ = 1, 20000 do end until os.clock() > finish
end

local function target() spin() end
local function forwarder() return target() end

local M = {}
function M.exported() spin() end

local Class = {}
function Class:method() spin() end

local handlers = {
  on_hit = function() spin() end,
}

local function fails()
  spin()
  error("on purpose")
end

local function after_error() spin() end

local function inner_body() spin() coroutine.yield() end
local function outer_body()
  coroutine.wrap(inner_body)()
  coroutine.yield()
  fails()
end

local function searches()
  local text, finish = string.rep("a", 1500), os.clock() + 0.03
  repeat string.find(text, ".-b") until os.clock() > finish
end

local function compare(a, b)
  spin(0.015)
  return a < b
end

local function recurse(depth)
  if depth == 0 then spin() else recurse(depth - 1) end
end

forwarder()
M.exported()
Class:method()
pcall(handlers.on_hit)
pcall(fails)
local outer = coroutine.create(outer_body)
coroutine.resume(outer)
coroutine.resume(outer)
after_error()
searches()
table.sort({ 3, 1, 2 }, compare)
recurse(5000)
pcall(function() spin() end)
