-- lectern.export: an experiment's tables and figures into one folder.
local core = require("lectern.core")
local frame = require("lectern.frame")
local lists = require("lectern.base.lists")
local public = require("lectern.base.public")

local check = core.check

---@param folder string
---@param items table<string, lectern.Frame|lectern.Figure>
return function(folder, items)
  if type(items) ~= "table" or getmetatable(items) then
    check.expected(items, "export: the second argument", "a table of frames and figures by name")
  end
  local tables, figures = {}, {}
  for _, name in ipairs(lists.keys(items)) do
    local what = "export: " .. check.string(name, "export: each name")
    if public.is(items[name], frame.class) then
      table.insert(tables, name)
    elseif public.is(items[name], require("lectern.plot").class) then
      table.insert(figures, name)
    else
      check.expected(items[name], what, "a frame or a figure")
    end
  end
  core.make_folder(check.string(folder, "export: the folder"))
  for _, name in ipairs(tables) do -- first, as they do not depend on gnuplot
    items[name]:write(("%s/%s.csv"):format(folder, name))
  end
  for _, name in ipairs(figures) do
    items[name]:save(("%s/%s.pdf"):format(folder, name), ("%s/%s.png"):format(folder, name))
  end
end
