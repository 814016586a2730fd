local helper = require("helper")
local lectern = require("lectern")

local HEAD =
  "bool_in=1\nreal_in=1\nbool_out=2\nreal_out=0\ntraining_examples=2\nvalidation_examples=1\ntest_examples=1\n"
local ROWS = "0 0.5 1 0\n1 0.25 0 1\n1 1 0 1\n0 0 1 0\n"

describe("a Proben1 file", function()
  it("gives its outputs as the targets, and its three counts, however its lines end", function()
    for _, ending in ipairs { "\n", "\r\n", " \n" } do
      local data = lectern.read(helper.file(((HEAD .. ROWS):gsub("\n", ending))))
      assert.same(
        { { "x1", "x2" }, { "y1", "y2" }, { 2, 1, 1 } },
        { data.input_names, data.target_names, data.parts }
      )
      assert.same({ 1, 0.25, 0, 1 }, helper.rows_of(data)[2])
    end
  end)

  it("is refused if it is cut short or spoilt", function()
    helper.refuses(
      "promise 4 rows of 2 inputs and 2 outputs, but 14 numbers",
      lectern.read,
      helper.file(HEAD .. ROWS:sub(1, -6))
    )
    helper.refuses(
      "line 3 of a Proben1 file gives a count, as in bool_out=1",
      lectern.read,
      helper.file((HEAD:gsub("bool_out", "out")) .. ROWS)
    )
    helper.refuses('line 9 has "x"', lectern.read, helper.file(HEAD .. ROWS:gsub("0.25", "x")))
  end)
end)

describe("target = -1", function()
  it("takes the last column even if it is text, or a Proben1 file's outputs", function()
    local options = { target = -1, one_hot = true }
    assert.same(
      { "c=no", "c=yes" },
      lectern.read(helper.file("a,b,c\n1,2,yes\n3,4,no\n"), options).target_names
    )
    assert.same({ "y1", "y2" }, lectern.read(helper.file(HEAD .. ROWS), options).target_names)
  end)
end)
