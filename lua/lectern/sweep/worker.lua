-- A worker's life. It forks once for each cell, and one cell runs at a time.
--
-- A cell that starts a long online run makes a scout for it in a berth, and parks. The worker then starts
-- further cells, until it has enough scouts of one kind to train side by side. It wakes each cell whose scout is done.
local core = require("lectern.core")
local lists = require("lectern.base.lists")
local outcome = require("lectern.sweep.outcome")
local run = require("lectern.train.run")

---@class lectern.ForkedCell
---@field index integer
---@field process lectern.Process
---@field berth? lectern.Berth
---@field bytes? integer what it holds while it is parked
---@field since? number when it parked
---@field seconds number its share of the time spent on scouts since then
---@field has_had_company? boolean

---@class lectern.Worker
---@field parent lectern.Process
---@field compute fun(index: integer): lectern.Answer
---@field together boolean whether cells may park
---@field inputs integer[] descriptors of the files that are open for reading
---@field next? integer a cell that the parent has given, and that has not started
---@field share integer the most cells that the parent would let it hold
---@field may_ask boolean whether the parent may have another
---@field cores integer its own, and those of workers that have nothing left to do
---@field running lectern.ForkedCell[]
---@field parked lectern.ForkedCell[] the oldest first
---@field ready lectern.ForkedCell[] parked cells whose scouts are done
---@field berths lectern.Berth[] that no cell has
---@field room? lectern.Berth for the lanes themselves
---@field min_gain number the seconds that the lanes must promise to save a run
---@field max_parked integer fewer until some cells have found company
---@field known table<string, boolean> the modules that are loaded, and "lapack"
---@field wanted string the library's parts that a cell has had to load
local Worker = {}
Worker.__index = Worker

---The messages, as string.pack takes them. A worker tells its parent which cell an answer is for, or 0,
---whether it wants another, and whether LAPACK is loaded. The parent tells it of a cell, or 0 for none and -1 if it was not asked.
Worker.REPORT, Worker.ORDER = "jBB", "jjj" -- after that come its share and its cores
Worker.DISMISSAL = Worker.ORDER:pack(-1, 0, 0) -- which leaves it no cores
local PARKED, WAKE = "j", "dB" -- the bytes that a cell holds; its share of the time, and whether it is alone

local MAX_PARKED, MAX_PARKED_BYTES, BYTES_FOR_PROCESS = 64, 128 << 20, 300 << 10
local MAX_SECONDS_PARKED = 10
local MIN_GAIN, MAX_MIN_GAIN = 0.0004, 0.02
local MAX_GROWTH, FREE_KILOBYTES = 1.25, 4096
local live_kilobytes = 0

---The seconds that this process, if it is a cell, has been parked while other cells' work was done.
Worker.idle_seconds = 0

---A collection touches every object, and in a fork each touched page must be copied. So one is made here,
---rather than in each fork, and the next is put off. A script that has only just begun has nothing to collect.
function Worker.collect_before_fork()
  local kilobytes = collectgarbage("count")
  if kilobytes > MAX_GROWTH * live_kilobytes or kilobytes < live_kilobytes then
    if live_kilobytes > 0 or kilobytes > FREE_KILOBYTES / 2 then
      collectgarbage()
    end
    collectgarbage("step", -FREE_KILOBYTES)
    live_kilobytes = collectgarbage("count")
  end
end

-- In a cell.

---The worker, as the company of a cell's runs. The berth holds one scout, that of the latest run to join.
---@param worker lectern.Process
---@param berth lectern.Berth
---@param min_gain number
---@return lectern.Company
local function company_in(worker, berth, min_gain)
  local kilobytes, tenant, is_alone = collectgarbage("count"), nil, false
  local function leave() tenant = tenant and core.go_alone(tenant) end
  local function join(job)
    if core.seek_company(job, min_gain, true) then
      leave()
      tenant, is_alone = job, false
    end
  end
  local function lead(job)
    local fits, must_train = false, nil
    if not is_alone then
      fits, must_train = pcall(core.plan_trail, job, berth, math.huge)
    end
    if not fits then
      core.go_alone(job)
    elseif must_train then
      local parked_at = core.now()
      worker:send { PARKED:pack(math.max(collectgarbage("count") - kilobytes, 0) // 1 * 1024) }
      local seconds, alone = WAKE:unpack((worker:receive() or os.exit(1))[1])
      Worker.idle_seconds = Worker.idle_seconds + core.now() - parked_at - seconds
      is_alone = alone == 1
      core.train_company({ job }, 1) -- what is left of its trail, if it is alone
    end
  end
  return { join = join, lead = lead, leave = leave }
end

---The names of the library's modules that are loaded but not `known`, and "lapack" if that is.
---@param known table<string, boolean>
---@return string
local function newly_loaded(known)
  local names = { not known.lapack and core.lapack() and "lapack" or nil }
  for name in next, package.loaded do
    if not known[name] and type(name) == "string" and name:find("^lectern%.") then
      table.insert(names, name)
    end
  end
  return table.concat(names, " ")
end

-- In the worker.

---Loads what a cell has had to, so that later ones need not.
---@private
function Worker:load_wanted()
  for name in self.wanted:gmatch("%S+") do
    pcall(name == "lapack" and core.lapack or require, name)
  end
  self.wanted, self.known = "", { lapack = core.lapack() }
  for name in next, package.loaded do
    self.known[name] = true
  end
end

---@private
---@return boolean
function Worker:has_room()
  local bytes = 0
  for _, cells in ipairs { self.parked, self.ready } do
    for _, cell in ipairs(cells) do
      bytes = bytes + cell.bytes
    end
  end
  return #self.parked + #self.ready < self.max_parked and bytes < MAX_PARKED_BYTES
end

---@private
---@return boolean was_asked
function Worker:take_order()
  local index, share, cores = Worker.ORDER:unpack((self.parent:receive() or os.exit(0))[1])
  self.cores = cores
  if index >= 0 then
    self.next, self.share, self.may_ask = index > 0 and index or nil, share, index > 0
  end
  return index >= 0
end

---Waits for a cell's process to end, and takes back its berth.
---@private
---@param cell lectern.ForkedCell
---@return string? failure
function Worker:clear_away(cell)
  local failure = cell.process:wait()
  cell.process:close()
  if cell.berth and cell.berth:bytes() > MAX_PARKED_BYTES / MAX_PARKED then
    cell.berth:close()
  else
    table.insert(self.berths, cell.berth)
  end
  return failure
end

---Sends a cell's answer, if there is one, and asks for another cell if there is room for it.
---@private
---@param index integer
---@param answer lectern.Answer
---@param ending? lectern.ForkedCell one that has answered, and can end while the parent replies
function Worker:report(index, answer, ending)
  local asks = not self.next and (not self.parked[1] or self:has_room())
  local has_lapack = self.known.lapack or self.wanted:find(" lapack")
  table.insert(answer, Worker.REPORT:pack(index, asks and 1 or 0, has_lapack and 1 or 0))
  self.parent:send(answer)
  self.may_ask = true
  if ending then
    self:clear_away(ending)
  end
  while asks and not self:take_order() and self.cores > 0 do
  end
end

---@private
function Worker:start_next()
  if self.wanted ~= "" then
    self:load_wanted()
  end
  Worker.collect_before_fork()
  local index, berth = self.next, nil
  if self.together and self.share > 1 then
    berth = table.remove(self.berths) or core.berth()
    self.min_gain = math.max(0.99 * self.min_gain, MIN_GAIN)
  end
  local function be_cell(worker)
    lists.map(self.inputs, core.unshare_position)
    run.company = berth and company_in(worker, berth, self.min_gain)
    local answer = self.compute(index --[[@as integer]])
    table.insert(answer, newly_loaded(self.known))
    worker:send(answer)
  end
  if berth then
    berth:share(true)
  end
  local forked, process = pcall(core.fork, be_cell)
  if berth then -- no other cell can touch it
    berth:share(false)
  end
  if forked then
    self.next = nil
    table.insert(self.running, { index = index, process = process, berth = berth, seconds = 0 })
  elseif self.parked[1] then -- the system allows no more processes or files, so these must end first
    table.insert(self.berths, berth)
    self:wake(table.remove(self.parked, 1), true)
  else
    error(process, 0)
  end
end

---@private
---@param cell lectern.ForkedCell
---@param is_alone boolean
function Worker:wake(cell, is_alone)
  if is_alone and not cell.has_had_company then -- it parked in vain, and so might others
    self.min_gain = math.min(2 * self.min_gain, MAX_MIN_GAIN)
  end
  cell.process:send { WAKE:pack(cell.seconds, is_alone and 1 or 0) }
  cell.seconds = 0
  table.insert(self.running, cell)
end

---Waits until a running cell parks or ends.
---@private
---@param place integer
function Worker:hear(place)
  local cell = table.remove(self.running, place)
  local message = cell.process:receive()
  if not message then
    local failure = self:clear_away(cell) or "exited before it had a result"
    self:report(cell.index, { outcome.pack("died", 0, "its process " .. failure) })
  elseif message[2] then
    self.wanted = self.wanted .. (table.remove(message):gsub("^.", " %0"))
    self:report(cell.index, message, cell)
  else
    cell.bytes = PARKED:unpack(message[1]) + cell.berth:bytes() + BYTES_FOR_PROCESS
    cell.since = core.now()
    table.insert(self.parked, cell)
  end
end

---Takes any news from the parent or from a running cell, waiting up to so many seconds for some.
---@private
---@param seconds number
function Worker:listen(seconds)
  local processes = lists.map(self.running, function(cell) return cell.process end)
  table.insert(processes, self.parent)
  local speaker = core.await(processes, seconds)[1]
  if speaker == self.parent then
    self:take_order()
  elseif speaker then
    self:hear(lists.positions(processes)[speaker])
  end
end

---Trains one parked cell's company for a while. If that fails, each cell meets the failure for itself.
---@private
---@param berths lectern.Berth[]
---@param leader integer
function Worker:train(berths, leader)
  self.room = self.room or core.berth()
  local started = core.now()
  local succeeded, is_done = pcall(core.train_company, berths, leader, self.room)
  if not (succeeded and is_done) then
    return self:wake(table.remove(self.parked, leader), true)
  end
  local members = lists.keys(is_done)
  for i = #members, 1, -1 do
    local cell = self.parked[members[i]]
    cell.seconds = cell.seconds + (core.now() - started) / #members
    cell.has_had_company = true
    if is_done[members[i]] then
      table.insert(self.ready, table.remove(self.parked, members[i]))
    end
  end
  self.min_gain, self.max_parked = MIN_GAIN, MAX_PARKED
  self:listen(0)
end

---With cells parked and a core to spare: trains a company that fills the lanes, or else starts another
---cell if it can, or else does the best that it can for the oldest.
---@private
function Worker:serve_parked()
  local berths = lists.map(self.parked, function(cell) return cell.berth end)
  local is_overdue = core.now() - self.parked[1].since > MAX_SECONDS_PARKED
  if not is_overdue and select(2, core.find_company(berths, #berths)) then
    return self:train(berths, #berths)
  end
  local may_start = not is_overdue and self:has_room()
  if may_start and self.next then
    self:start_next()
  elseif may_start and self.may_ask then
    self:report(0, {})
  elseif core.find_company(berths, 1) > 1 then
    self:train(berths, 1)
  else
    self:wake(table.remove(self.parked, 1), true)
  end
end

---@private
function Worker:step()
  local spare = self.cores - #self.running
  if self.cores == 1 and spare == 0 then
    self:hear(1)
  elseif spare > 0 and self.ready[1] then
    self:wake(table.remove(self.ready), false)
  elseif spare > 1 and self.parked[1] then -- a core of its own is quicker than a lane
    self:wake(table.remove(self.parked), true)
  elseif spare > 0 and self.parked[1] then
    self:serve_parked()
  elseif spare > 0 and self.next then
    self:start_next()
  elseif self.running[1] then
    self:listen(0.1)
  elseif self.may_ask then
    self:report(0, {})
  else
    self:take_order()
  end
end

---All that a worker starts with is made here, in its parent, as memory is dear in a new fork.
---@param compute fun(index: integer): lectern.Answer
---@param together boolean
---@return lectern.Worker
function Worker.new(compute, together)
  local self = setmetatable({
    compute = compute,
    together = together,
    inputs = lists.map(
      core.list_folder(core.descriptor_folder) or {},
      function(name) return math.tointeger(name) end
    ),
    share = 1,
    may_ask = false,
    cores = 1,
    running = {},
    parked = {},
    ready = {},
    berths = {},
    min_gain = MIN_GAIN,
    max_parked = MAX_PARKED // 2,
    wanted = "",
  }, Worker)
  self:load_wanted()
  return self
end

---For a fork. It returns once the worker is dismissed.
---@param parent lectern.Process
function Worker:serve(parent)
  io.stdout:setvbuf("line") -- so that lines from different cells do not run into one another
  if run.company then -- this is a sweep within a cell, whose berth is not ours
    run.company.leave()
  end
  self.parent, self.inputs = parent, lists.filter(self.inputs, core.unshare_position)
  while self.cores > 0 do
    self:step()
  end
end

return Worker
