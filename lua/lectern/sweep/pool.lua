-- Worker processes. Each is forked before any result exists and forks again for every cell, so
-- that all cells start from the same state, and a fork costs the same at the end as at the start.
local core = require("lectern.core")
local lists = require("lectern.base.lists")
local outcome = require("lectern.sweep.outcome")

---@class lectern.Pool
---@field private workers lectern.Process[]
local Pool = {}
Pool.__index = Pool

---A worker's life: it takes a cell's number, and answers with the packed outcome.
---@param parent lectern.Process
---@param compute fun(index: integer): string
local function serve(parent, compute)
  for request in parent.receive, parent do
    local cell <close> = core.fork(function(worker)
      local answer = compute((("j"):unpack(request)))
      io.stdout:flush()
      worker:send(answer)
    end)
    local answer = cell:receive()
    local fate = cell:wait() or "exited before it had a result"
    parent:send(answer or outcome.pack("died", 0, "its process " .. fate))
  end
end

---@param count integer
---@param compute fun(index: integer): string gives a packed outcome, in a process of its own
---@return lectern.Pool
function Pool.new(count, compute)
  local self = setmetatable({ workers = {} }, Pool)
  for i = 1, count do
    self.workers[i] = core.fork(function(parent) serve(parent, compute) end, true)
  end
  return self
end

---Keeps the workers busy until `take` has no more cells to give.
---@param take fun(): integer?
---@param finish fun(index: integer, packed: string)
---@param tick fun() called at least ten times a second
function Pool:run(take, finish, tick)
  local cells = {}
  local function feed(worker)
    cells[worker] = take()
    if cells[worker] then
      worker:send(("j"):pack(cells[worker]))
    end
    return cells[worker]
  end
  local busy = lists.filter(self.workers, feed)
  while busy[1] do
    for _, worker in ipairs(core.await(busy, 0.1)) do
      local index, answer = cells[worker], worker:receive()
      if not answer then
        answer = outcome.pack("lost", 0, "its worker " .. (worker:wait() or "exited"))
      end
      -- The next cell starts while this one is stored, unless this one may end the sweep.
      local sound = outcome.has_rows(answer)
      if not sound then
        finish(index, answer)
      end
      if not feed(worker) then
        table.remove(busy, lists.positions(busy)[worker])
      end
      if sound then
        finish(index, answer)
      end
    end
    tick()
  end
end

function Pool:__close()
  for _, worker in ipairs(self.workers) do
    worker:close()
  end
end

return Pool
