-- A recursion that ends only when the stack is full, some hundred thousand frames deep.
local function runaway() return 1 + runaway() end

print(pcall(runaway))
