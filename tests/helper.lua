-- What the specs share.
local core = require("lectern.core")
local lectern = require("lectern")
local program = require("lectern.base.subprocess")
local terminal = require("lectern.base.terminal")

local in_program, host = pcall(require, "lectern.host") -- the C tests have no host
local helper = { program = in_program and host.program or nil }
helper.source = core.real_path(debug.getinfo(1, "S").source:match("^@(.*)/") .. "/..")
helper.public_data = os.getenv("LECTERN_PUBLIC_DATA")
helper.sanitized = (os.getenv("SANITIZERS") or "") ~= ""

local root, folders = nil, 0

function helper.folder()
  root, folders = root or core.make_private_folder(), folders + 1
  local path = ("%s/%d"):format(root, folders)
  core.make_folder(path)
  return path
end

function helper.clean_up()
  if root then
    program.run { "rm", "-rf", root }
  end
end

function helper.write(path, content)
  local file <close> = assert(io.open(path, "wb"))
  file:write(content)
  return path
end

-- A new file with this content.
function helper.file(content, name) return helper.write(helper.folder() .. "/" .. (name or "file"), content) end

function helper.read(path)
  local file <close> = io.open(path, "rb")
  return file and file:read("a")
end

function helper.files_in(folder)
  local names = core.list_folder(folder)
  table.sort(names)
  return names
end

local function in_folder(command, options)
  return { "env", "--chdir=" .. (options.folder or helper.folder()), table.unpack(command) }
end

-- Runs a command, by default in a new folder. Returns {output, errors, fate}, with no fate on success.
function helper.run(command, options)
  options = options or {}
  local output, errors, fate = program.run(in_folder(command, options), options.input, options.environment)
  return { output = output, errors = errors, fate = fate }
end

function helper.lectern(arguments, options)
  return helper.run({ helper.program, table.unpack(arguments) }, options)
end

-- The output of a run that must succeed.
function helper.output(arguments, options)
  local result = helper.lectern(arguments, options)
  assert(not result.fate, result.errors)
  return result.output, result.errors
end

-- Starts the program and leaves it running. Returns the process and its id.
function helper.start(arguments, options)
  -- The id comes through a file, since to read it from the output might take some of the program's too.
  local id_file = helper.folder() .. "/id"
  local script = 'echo $$ > "$0"; exec env --default-signal "$@"' -- as the tests may run in the background
  local command = { "sh", "-c", script, id_file, helper.program, table.unpack(arguments) }
  local child = assert(core.spawn(in_folder(command, options or {}), options and options.environment or {}))
  return child, helper.eventually(function() return (helper.read(id_file) or ""):match("(%d+)\n") end)
end

function helper.signal(id, name) program.run { "sh", "-c", ('kill -s %s "$0"'):format(name), id } end

function helper.is_alive(id)
  return (helper.read(("/proc/%s/stat"):format(id)) or ") Z"):match("%) (%a)") ~= "Z"
end

function helper.sleep(seconds)
  local due = core.now() + seconds
  repeat
    core.await({}, due - core.now())
  until core.now() >= due
end

-- Waits until a function gives something, and returns that. The limit only keeps a test from hanging.
function helper.eventually(condition, describe)
  local due = core.now() + 60
  while core.now() < due do
    local result = condition()
    if result then
      return result
    end
    helper.sleep(0.01)
  end
  error("waited in vain" .. (describe and ": " .. describe() or ""), 2)
end

function helper.has(command) return not helper.run({ "sh", "-c", 'command -v "$0"', command }).fate end

function helper.contains(text, part)
  assert(text:find(part, 1, true), ("expected %q in:\n%s"):format(part, text))
end

function helper.lacks(text, part)
  assert(not text:find(part, 1, true), ("did not expect %q in:\n%s"):format(part, text))
end

-- The call must fail, at a line of the test, with these words.
function helper.refuses(words, call, ...)
  local arguments = table.pack(...)
  local succeeded, problem = pcall(function() call(table.unpack(arguments, 1, arguments.n)) end)
  assert(not succeeded, ("expected an error with %q"):format(words))
  helper.contains(problem, words)
  assert(problem:find("^[^:]*tests/[%w_/]+%.lua:%d+: "), "not at the caller's line: " .. problem)
  return problem
end

-- What a function says on standard error, and then its results.
function helper.notes(call, ...)
  local note, notes = terminal.note, {}
  terminal.note = function(message) notes[#notes + 1] = message end
  local results = table.pack(pcall(call, ...))
  terminal.note = note
  assert(results[1], results[2])
  return table.concat(notes, "\n"), table.unpack(results, 2, results.n)
end

function helper.quietly(call, ...) return select(2, helper.notes(call, ...)) end

function helper.silence()
  terminal.note = function() end
end

function helper.relatively_near(expected, actual, tolerance)
  assert(
    math.abs(actual - expected) <= tolerance * math.abs(expected),
    ("expected %.15g, not %.15g"):format(expected, actual)
  )
end

function helper.arrays_near(expected, actual, tolerance)
  local assert = require("luassert")
  assert.equal(#expected, #actual)
  for i = 1, #expected do
    assert.near(expected[i], actual[i], tolerance)
  end
end

-- All of a network's weights and biases, as bytes.
function helper.bits(net)
  local pieces = {}
  for _, layer in ipairs(core.get_state(net).parameters) do
    table.insert(pieces, core.array_bytes(layer.weights))
    table.insert(pieces, layer.biases and core.array_bytes(layer.biases) or "")
  end
  return table.concat(pieces)
end

-- An object after it has been saved and loaded, and the file's text.
function helper.reloaded(object)
  local path = helper.folder() .. "/saved.json"
  object:save(path)
  return lectern.load(path), helper.read(path)
end

function helper.csv(frame)
  return require("lectern.base.files").to_string(require("lectern.frame.csv").content(frame))
end

-- The rows that an SQL statement gives.
function helper.query(path, statement, ...)
  local db <close> = assert(core.open_database(path, "write"))
  return assert(db:run(statement, ...))
end

function helper.rows_of(data)
  local rows = {}
  for i = 1, #data do
    local x, y = data:row(i)
    rows[i] = table.move(y, 1, #y, #x + 1, x)
  end
  return rows
end

-- A trainer on a small noisy task, the same for the same options.
function helper.trainer(options)
  local teacher = lectern.teacher { layers = { 4, 3, 2 }, noise_sd = 0.1, seed = 1 }
  local all = {
    network = lectern.network { layers = { 4, 5, 2 }, precision = options and options.precision, seed = 2 },
    data = options and options.stream and teacher or teacher:sample(37),
    rate = 0.03,
    seed = 3,
  }
  for name, value in pairs(options or {}) do
    all[name] = name ~= "stream" and name ~= "precision" and value or nil
  end
  return lectern.trainer(all)
end

return helper
