-- Three parts of the work in a coroutine, and one outside it. The rounds are of uneven length, so
-- that they do not keep step with the sampler. It prints the share as it measured it.
local function work(steps)
  local sum = 0
  for i = 1, steps do sum = sum + i % 7 end
  return sum
end

local function larger(steps) return work(3 * steps) + 0 end
local function smaller(steps) return work(steps) + 0 end

local resume = coroutine.wrap(function(steps)
  while true do steps = coroutine.yield(larger(steps)) end
end)

local in_larger, in_smaller = 0, 0
for round = 1, 4 do
  local steps = 2000000 + round * 377000
  local start = os.clock()
  resume(steps)
  local middle = os.clock()
  smaller(steps)
  in_larger, in_smaller = in_larger + middle - start, in_smaller + os.clock() - middle
end
print(string.format('{"share": %.4f}', in_larger / (in_larger + in_smaller)))
