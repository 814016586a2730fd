-- Worker processes. Each is forked before any result exists and forks again for every cell, so
-- that all cells start from the same state, and a fork costs the same at the end as at the start.
local Worker = require("lectern.sweep.worker")
local core = require("lectern.core")
local lists = require("lectern.base.lists")
local outcome = require("lectern.sweep.outcome")

---@class lectern.Pool
---@field private workers lectern.Process[]
---@field private is_done? boolean whether the workers have answered for all their cells
local Pool = {}
Pool.__index = Pool

---@param count integer
---@param compute fun(index: integer): lectern.Answer runs in a process of its own
---@param together boolean whether cells' runs may train side by side
---@param prepare? fun() runs in each worker, before its first cell
---@return lectern.Pool
function Pool.new(count, compute, together, prepare)
  local self = setmetatable({ workers = {} }, Pool)
  local worker = Worker.new(compute, together)
  local function be_worker(parent)
    if prepare then
      prepare()
    end
    worker:serve(parent)
  end
  for i = 1, count do
    Worker.collect_before_fork()
    self.workers[i] = core.fork(be_worker, true)
  end
  return self
end

---Keeps the workers busy until the dealer has no more cells to give.
---@param dealer lectern.Dealer
---@param finish fun(index: integer, answer: lectern.Answer)
---@param tick fun() called at least ten times a second
function Pool:run(dealer, finish, tick)
  local workers, numbers = self.workers, lists.positions(self.workers)
  local held = lists.map(workers, function() return {} end) -- the cells that each has in flight
  local cores, unfinished = lists.map(workers, function() return 1 end), dealer.left

  ---A worker may hold no more than its share of what is left, so that none stands idle.
  local function feed(number)
    local share = math.ceil(unfinished / #workers)
    local index = #held[number] < share and dealer:deal(number) or nil
    table.insert(held[number], index)
    workers[number]:send { Worker.ORDER:pack(index or 0, share, cores[number]) }
  end

  ---Gives an idle worker's cores to the one that has the most cells for each of its own.
  local function lend_cores(idle)
    for _ = 1, cores[idle] do
      local busiest = idle
      for number = 1, #workers do
        if
          #held[number] > cores[number] and #held[number] / cores[number] > #held[busiest] / cores[busiest]
        then
          busiest = number
        end
      end
      if busiest ~= idle then
        cores[busiest] = cores[busiest] + 1
        workers[busiest]:send { Worker.ORDER:pack(-1, 0, cores[busiest]) }
      end
    end
  end

  local function hear(number)
    local answer = workers[number]:receive() ---@type lectern.Answer?
    local cells = held[number]
    if not answer then
      return finish(
        cells[1],
        { outcome.pack("lost", 0, "its worker " .. (workers[number]:wait() or "exited")) }
      )
    end
    local index, asks, has_lapack = Worker.REPORT:unpack(table.remove(answer))
    answer.has_lapack = has_lapack == 1
    -- The next cell starts while this one is stored, unless this one may end the sweep.
    local has_rows = index > 0 and outcome.has_rows(outcome.status_of(answer[1]))
    if index > 0 then
      table.remove(cells, lists.positions(cells)[index])
      unfinished = unfinished - 1
    end
    if index > 0 and not has_rows then
      finish(index, answer)
    end
    if asks == 1 then
      feed(number)
    end
    if not cells[1] then
      lend_cores(number)
    end
    if has_rows then
      finish(index, answer)
    end
  end

  self.is_done = false
  for number = 1, #workers do
    feed(number)
  end
  while unfinished > 0 do
    local busy = lists.filter(workers, function(worker) return held[numbers[worker]][1] end)
    for _, worker in ipairs(core.await(busy, 0.1)) do
      hear(numbers[worker])
    end
    tick()
  end
  self.is_done = true
end

---A worker that is done may still be waiting for its last cell's process, which a kill would leave an orphan.
function Pool:__close()
  for _, worker in ipairs(self.is_done and self.workers or {}) do
    worker:send { Worker.DISMISSAL }
  end
  for _, worker in ipairs(self.workers) do
    if self.is_done then
      worker:wait()
    end
    worker:close()
  end
end

return Pool
