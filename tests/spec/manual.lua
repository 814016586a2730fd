-- Runs every example: those of the annotations, and the Lua blocks of each page, in order.
local helper = require("helper")

describe("the example of", function()
  for _, entry in ipairs(require("lectern.shell.help.annotations").entries()) do
    it(
      entry.name .. " runs without a warning",
      function() assert.equal("", select(2, helper.output { "-e", entry.example })) end
    )
  end

  it("help() runs", function()
    local example = helper.output({ "-e", "help()" }):match("Try:\n\n(.-)\n\n")
    helper.contains(helper.output({}, { input = example }), "train")
  end)
end)

describe("the code in", function()
  local pages = { "README.md" }
  for _, name in ipairs(helper.files_in(helper.source .. "/doc")) do
    pages[#pages + 1] = name:find("%.md$") and "doc/" .. name or nil
  end
  for _, page in ipairs(pages) do
    local content, blocks = helper.read(helper.source .. "/" .. page), {}
    for block in content:gmatch("```lua\n(.-)```") do
      blocks[#blocks + 1] = block
    end
    it(page .. " runs, and its links lead somewhere", function()
      helper.lacks(select(2, helper.output { helper.file(table.concat(blocks)) }), "warning")
      for target in content:gmatch("%]%(([^)#:]+)[)#]") do
        assert.is_truthy(
          require("lectern.core").real_path(
            ("%s/%s%s"):format(helper.source, page:match(".*/") or "", target)
          ),
          target
        )
      end
    end)
  end
end)
