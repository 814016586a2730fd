-- Reads figures back, for the specs.
local assert = require("luassert")
local helper = require("helper")

local function saved(figure, extension)
  local path = helper.folder() .. "/figure." .. extension
  assert.equal("", (helper.notes(figure.save, figure, path)))
  return helper.read(path), path
end

local ENTITIES = { lt = "<", gt = ">", amp = "&", quot = '"', apos = "'" }

-- The pieces of text in a figure, as a set, read back from its SVG.
local function svg_texts(figure)
  local texts = {}
  for element in saved(figure, "svg"):gmatch("<text>(.-)</text>") do
    texts[element:gsub("<.->", ""):gsub("&(%a+);", ENTITIES):match("^%s*(.-)%s*$")] = true
  end
  return texts
end

return { saved = saved, svg_texts = svg_texts }
