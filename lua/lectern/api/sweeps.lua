---@meta

-- Sweeps
-- See doc/sweeps.md

---@class lectern.SweepOptions
---@field grid? table<string, any> For each parameter, a list of numbers, strings or booleans. Default: none.
---@field repeats? integer Runs for each combination. Default: 1.
---@field run fun(cell: table<string, any>): any Gets the parameters and `run`, the repeat's number. Returns a table of results, a list of them or a frame: numbers, strings, booleans, arrays or networks.
---@field name? string Sweeps with different names get different random streams. Default: "".
---@field seed? lectern.Seed Default: from the root stream and the name.
---@field workers? integer Default: `--workers`, or one for each core.
---@field store? string An SQLite file that keeps each finished cell. Running again computes only what is missing, and what came from code or files that have changed. Default: none.
---@field depends? any[]|string What only other programs or C modules read for `run`: a list of the names of files or folders, and of any other values. Default: none.
---@field together? boolean Whether a worker may train the online runs of several cells side by side, which gives the same bits sooner. With false, each worker ends one cell before it starts the next. Default: true.
---@field on_error? "stop"|"record" With "record", a cell's error goes in a column `failure`, and the next run tries it again. Default: "stop".

---Runs a function on every cell of a grid, on all cores.
---
---Each cell is a process of its own, so what it does to a captured variable no other cell sees. Its
---random streams depend on the sweep's seed, its parameter values and its repeat, and on nothing
---else. That includes further draws from a teacher, trainer or rng made above the sweep. To share
---randomness between cells, give an object an integer or an `rng:split(key)` as its seed.
---
---```lua
---local results = lectern.sweep {
---  grid = { rows = { 10, 40, 160 } },
---  repeats = 8,
---  run = function(cell)
---    local teacher = lectern.teacher { layers = { 4, 2, 1 } }
---    local net = lectern.network { layers = { 4, 4, 1 } }
---    lectern.trainer({ network = net, data = teacher:sample(cell.rows), rate = 0.05 }):run { updates = 20000 }
---    return { error = net:error(teacher:sample(500)) }
---  end,
---}
---print(results:summarize { of = "error", by = "rows" })
---```
---@param options lectern.SweepOptions
---@return lectern.Frame results The parameters by name, the first varying slowest; `run`; the results; `diverged` and `failed`; and `failure` if any run failed.
function lectern.sweep(options) end

---@class lectern.ResultsOptions
---@field name? string Which sweep, if the store has several. Default: the one without a name.
---@field version? integer An earlier version of the code, by the number that the sweep reported. Default: the latest that has results.

---Opens a store as a frame without running anything, even while a sweep is writing it. It says if any
---runs are missing, and if the store holds other sweeps.
---
---```lua
---lectern.sweep { grid = { n = { 1, 2 } }, store = "sweep.db", run = function(cell) return { square = cell.n ^ 2 } end }
---print(lectern.results("sweep.db"))
---```
---@param path string
---@param options? lectern.ResultsOptions
---@return lectern.Frame results
function lectern.results(path, options) end

---Merges the files that `--shard` wrote into a store. It refuses shards that do not belong together,
---and fails, naming them, if some are missing. A sweep merges those beside its store by itself.
---
---```lua
---print(pcall(lectern.merge, "cluster.db"))
---```
---@param store string
---@param shards? string[] Default: the shard files beside the store.
---@return integer cells
function lectern.merge(store, shards) end

---The numbers from `first` to `last`.
---
---```lua
---print(table.concat(lectern.range(0, 1, 0.25), " "))
---```
---@param first number
---@param last number
---@param step? number Default: 1.
---@return number[] numbers
function lectern.range(first, last, step) end

---Makes a random stream.
---
---```lua
---local rng = lectern.rng(42)
---print(rng:uniform(), rng:normal(), rng:integer(6))
---```
---@param seed? lectern.Seed Default: the next child of the root stream.
---@return lectern.Rng rng
function lectern.rng(seed) end

---Restarts the root stream and `math.random`, as `--seed` does. Objects without a seed of their own
---draw from the root stream, which starts at 0.
---
---```lua
---lectern.seed(7)
---```
---@param seed integer
function lectern.seed(seed) end

---A stream of random numbers. It can also be the seed of any object, a different one at each use.
---@class lectern.Rng
local rng = {} -- random stream

---A number from `low` up to `high`, or from 0 up to 1.
---
---```lua
---print(lectern.rng():uniform(-1, 1))
---```
---@param low? number
---@param high? number
---@return number draw
function rng:uniform(low, high) end

---A Gaussian number.
---
---```lua
---print(lectern.rng():normal(10, 2))
---```
---@param mean? number Default: 0.
---@param sd? number Default: 1.
---@return number draw
function rng:normal(mean, sd) end

---A whole number from `low` to `high`; with one argument, from 1 to that.
---
---```lua
---print(lectern.rng():integer(3, 8))
---```
---@param low integer
---@param high? integer
---@return integer draw
function rng:integer(low, high) end

---The numbers from 1 to `count` in random order.
---
---```lua
---print(table.concat(lectern.rng():permutation(5), " "))
---```
---@param count integer
---@return integer[] order
function rng:permutation(count) end

---A matrix of standard Gaussian numbers, or without `columns` a vector. They are the draws that
---`rng:normal` would give, row by row.
---
---```lua
---print(lectern.rng():array(2, 3))
---```
---@param rows integer
---@param columns? integer
---@return lectern.Array draws
function rng:array(rows, columns) end

---The child stream with these keys. It is the same whenever and wherever it is asked for.
---
---```lua
---local rng = lectern.rng(1)
---print(rng:split("teacher", 3):uniform() == rng:split("teacher", 3):uniform())
---```
---@param key number|string|boolean
---@param ... number|string|boolean
---@return lectern.Rng child
function rng:split(key, ...) end
