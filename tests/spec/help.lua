local annotations = require("lectern.shell.help.annotations")
local helper = require("helper")
local lectern = require("lectern")
local lists = require("lectern.base.lists")
local public = require("lectern.base.public")
local render = require("lectern.shell.help.render")

describe("the annotations", function()
  local calls, objects = helper.quietly(require("calls").list, helper.folder())
  local documented = {}
  for _, entry in ipairs(annotations.entries()) do
    documented[entry.name] = entry
  end

  it("have every public function, and no other", function()
    local real = {}
    for name, value in pairs(lectern) do
      if type(value) ~= "string" then
        real["lectern." .. name] = true
      end
      if type(value) == "table" and name ~= "functions" then
        for member in pairs(value) do
          real[("lectern.%s.%s"):format(name, member)] = true
        end
      end
    end
    for _, class in pairs(annotations.nouns()) do
      local meta = public.classes[class.noun]
      local variable = class.methods[1].name:match("^%a+")
      for method in pairs(meta.methods) do
        real[variable .. ":" .. method] = true
      end
      local fields = lists.positions(lists.map(class.fields, function(field) return field.name end))
      if class.noun ~= "frame" then -- on a frame, pairs gives the rows
        for field in pairs(meta.properties or objects[variable]) do
          assert.is_truthy(fields[field] or field:find("^_"), variable .. "." .. field)
        end
      end
    end
    assert.same(lists.keys(real), lists.keys(documented))
  end)

  -- The options that a call lists when it is given an unknown one at this position.
  local function accepted_options(call, position)
    local arguments = lists.join(call.arguments)
    arguments[position] = { ["?"] = true }
    local _, message = pcall(call.fn, table.unpack(arguments))
    local accepted = {}
    for name in message:match("choose from (.*)%)"):gmatch("[%w_]+") do
      accepted[name] = true
    end
    return lists.keys(accepted)
  end

  it("have every option, and no other", function()
    local checked = 0
    calls[#calls + 1] = { name = "lectern.options", fn = lectern.options, arguments = {} }
    for _, call in ipairs(calls) do
      local entry = documented[call.name]
      for position, parameter in ipairs(entry.parameters) do
        if entry.options and parameter.name == "options" then
          local options = require("lectern.shell.help").options_of(call.name)
          local names = lists.map(options, function(option) return option.name end)
          local accepted = accepted_options(call, entry.class and position + 1 or position)
          assert.same(accepted, lists.keys(lists.positions(names)), call.name)
          checked = checked + 1
        end
      end
    end
    assert.is_true(checked > 25)
  end)

  it("name every activation and measure, and no other", function()
    local core, help = require("lectern.core"), require("lectern.shell.help")
    local function choices(topic, name)
      local option = lists.filter(help.options_of(topic), function(field) return field.name == name end)[1]
      local found = {}
      for word in option.type:gmatch('"(.-)"') do
        found[word] = true
      end
      found.polynomial = option.type:find("{ polynomial:", 1, true)
      return lists.keys(found)
    end
    assert.same(lists.keys(core.activations), choices("network", "output"))
    assert.same(lists.keys(core.measures), choices("run", "measure"))
  end)

  it("give each function a summary and an example", function()
    for name, entry in pairs(documented) do
      assert.is_true(entry.summary ~= "" and entry.example ~= nil, name)
    end
  end)
end)

describe("an alias for a list of choices", function()
  local CHAPTER = [==[
---@meta

-- Sample

---@alias lectern.Output lectern.Unit|"softmax"
---@alias lectern.Tree number|lectern.Tree[]

---@class lectern.SampleOptions
---@field unit? lectern.Unit Of the layer.
---@field units? lectern.Unit|lectern.Unit[] Of each layer.
---@field output? lectern.Output Of the last.
---@field tree? lectern.Tree Its shape.

---@param options lectern.SampleOptions
---@param measure? lectern.Measure Of the error.
function lectern.sample(options, measure) end
]==]
  local LATER_CHAPTER = '---@meta\n\n-- Later\n\n---@alias lectern.Unit "tanh"|"relu" A hidden unit.\n'
  local INTERNAL = '---@meta\n\n---@alias lectern.Measure "rms"|"mae"\n'
  local entry = annotations.parse({ CHAPTER, LATER_CHAPTER }, INTERNAL).entries[1]

  it("is spelt out, whichever file declares it, and no other alias is", function()
    assert.same(
      { '"tanh"|"relu"', '"tanh"|"relu"|("tanh"|"relu")[]', '"tanh"|"relu"|"softmax"', "lectern.Tree" },
      lists.map(entry.options, function(option) return option.type end)
    )
    assert.equal('"rms"|"mae"', entry.parameters[2].type)
  end)

  it("gives Tab and help each choice once", function()
    assert.same({ "tanh", "relu" }, entry.options[2].choices)
    local page = render.for_terminal(function(_, words) return words end, 100).entry(entry)
    helper.contains(page, 'Of the error. One of "rms", "mae".')
    helper.contains(page, 'Of each layer. Its choices include "tanh", "relu".')
  end)
end)

describe("help", function()
  local function help(argument) return helper.output { "-e", ("help(%s)"):format(argument) } end

  it("finds a function by value or by name", function()
    local page = help("lectern.trainer")
    for _, part in ipairs { "lectern.trainer { options } → trainer", "momentum", "Default: 0.", "Example" } do
      helper.contains(page, part)
    end
    helper.contains(help('"trainer"'), page)
    assert.equal(help('"trainer:run"'), help('"run"'))
    assert.equal(help('"net:forward"'), help("lectern.network({ layers = { 1, 1 } }).forward"))
  end)

  it("lists an object's methods, a module's members, and everything", function()
    helper.contains(help("lectern.network { layers = { 1, 1 } }"), "net:backprop(x, y, rate)")
    helper.contains(help("lectern.stop"), "lectern.stop.patience")
    helper.contains(help(""), "sweep, results")
    assert.equal(help(""), help("lectern"))
  end)

  it("finds an option, and a value of one", function()
    for topic, parts in pairs {
      momentum = { "lectern.trainer\n  momentum", "Default: 0." },
      accuracy = {
        "net:error\n  measure",
        "trainer:run\n  measure",
        "lectern.stop.target\n  accuracy",
        "doc/training.md",
      },
      adam = { "lectern.trainer\n  optimizer", "epsilon", "Default: 0.999", "doc/training.md" },
      scale_rate = { 'Settings of the optimizer "adam"' },
      warmup = { 'Settings of the schedule "cosine" or "linear"' },
      batch = { "lectern.trainer\n  batch", "doc/training.md" },
      tanh = { "lectern.network\n  activation" },
    } do
      local page = help(("%q"):format(topic))
      helper.lacks(page, "There is no help")
      lists.map(parts, function(part) helper.contains(page, part) end)
    end
  end)

  it("takes several words after ?, also if the first is a variable, and its own name alone", function()
    helper.contains(helper.output({}, { input = "?error bars\n" }), "In Lectern, see plot")
    helper.contains(helper.output({}, { input = "help\n" }), "Try:")
  end)

  it("searches by whole words, and knows other tools' names for things", function()
    helper.contains(help('"colour bar"'), "These mention it")
    helper.lacks(help('"verfit"'), "These mention it")
    helper.contains(help('"Learning-Rate"'), "lectern.trainer")
    local search = require("lectern.shell.help.search")
    assert.is_false(search.mentions("It shows overfitting.", "erf"))
    assert.is_true(search.mentions("It shows overfitting.", "overfit"))
    local topics = lists.positions(require("lectern.shell.help").topics())
    for name in pairs(search.SYNONYMS) do
      assert.is_truthy(topics[name], name)
    end
  end)

  it("names a page of the manual that exists", function()
    for _, entry in ipairs(require("lectern.shell.help.annotations").entries()) do
      for page in (entry.page .. " and "):gmatch("(.-) and ") do
        assert(io.open(helper.source .. "/" .. page)):close()
      end
    end
  end)

  it("helps with a name that it does not know", function()
    helper.contains(help('"sweeep"'), 'did you mean "sweep"?')
    helper.contains(help('"acuracy"'), 'did you mean "accuracy"?')
    helper.contains(help('"Prechelt"'), "lectern.stop.gl")
  end)

  it("is the reference manual too", function()
    local manual = helper.output { "--reference" }
    for _, entry in ipairs(annotations.entries()) do
      helper.contains(manual, "# `" .. entry.name)
    end
  end)
end)
