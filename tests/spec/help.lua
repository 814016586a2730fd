local annotations = require("lectern.shell.help.annotations")
local helper = require("helper")
local lectern = require("lectern")
local lists = require("lectern.base.lists")

describe("the annotations", function()
  local calls, objects = helper.quietly(require("calls").list, helper.folder())
  local documented = {}
  for _, entry in ipairs(annotations.entries()) do
    documented[entry.name] = entry
  end

  it("have every public function, and no other", function()
    local real = {}
    for name, value in pairs(lectern) do
      real["lectern." .. name] = type(value) ~= "string" or nil
      for member in pairs(type(value) == "table" and name ~= "functions" and value or {}) do
        real[("lectern.%s.%s"):format(name, member)] = true
      end
    end
    for _, class in pairs(annotations.nouns()) do
      local meta, variable = annotations.metatable_of(class.noun), class.methods[1].name:match("^%a+")
      for method in pairs(meta.methods) do
        real[variable .. ":" .. method] = true
      end
      local fields = lists.positions(lists.map(class.fields, function(field) return field.name end))
      for field in pairs(meta.properties or class.noun ~= "frame" and objects[variable] or {}) do
        assert.is_truthy(fields[field] or field:find("^_"), variable .. "." .. field)
      end
    end
    assert.same(lists.keys(real), lists.keys(documented))
  end)

  it("have every option, and no other", function()
    local checked = 0
    calls[#calls + 1] = { name = "lectern.options", fn = lectern.options, arguments = {} }
    for _, call in ipairs(calls) do
      local entry = documented[call.name]
      for position, parameter in ipairs(entry.options and entry.parameters or {}) do
        if parameter.name == "options" then
          local arguments = lists.join(call.arguments)
          arguments[position + (entry.class and 1 or 0)] = { ["?"] = true }
          local accepted = {}
          for name in
            select(2, pcall(call.fn, table.unpack(arguments))):match("choose from (.*)%)"):gmatch("[%w_]+")
          do
            accepted[name] = true
          end
          assert.same(
            lists.keys(accepted),
            lists.keys(
              lists.positions(
                lists.map(
                  require("lectern.shell.help").options_of(call.name),
                  function(option) return option.name end
                )
              )
            ),
            call.name
          )
          checked = checked + 1
        end
      end
    end
    assert.is_true(checked > 25)
  end)

  it("give each function a summary and an example", function()
    for name, entry in pairs(documented) do
      assert.is_true(entry.summary ~= "" and entry.example ~= nil, name)
    end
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
  end)

  it("helps with a name that it does not know", function()
    helper.contains(help('"sweeep"'), 'did you mean "sweep"?')
    helper.contains(help('"momentum"'), "lectern.trainer")
  end)

  it("is the reference manual too", function()
    local manual = helper.output { "--reference" }
    for _, entry in ipairs(annotations.entries()) do
      helper.contains(manual, "# `" .. entry.name)
    end
  end)
end)
