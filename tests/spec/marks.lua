-- What each kind of mark draws, and where.
local core = require("lectern.core")
local helper = require("helper")
local layout = require("lectern.plot.layout")
local lectern = require("lectern")
local lists = require("lectern.base.lists")
local saved, svg_texts = require("drawn").saved, require("drawn").svg_texts

local contains, refuses = helper.contains, helper.refuses

local function layers_of(figure, shape)
  return lists.filter(figure._panels[1].layers, function(layer) return layer.shape == shape end)
end

-- y = slope * x at x = 1, 2 and 3, for each slope.
local function lines_with(slopes)
  local rows = {}
  for _, slope in ipairs(slopes) do
    for x = 1, 3 do
      table.insert(rows, { x = x, y = slope * x, slope = slope, kind = "first" })
    end
  end
  return lectern.frame(rows)
end

describe("what a figure draws", function()
  -- The numbers of the first layer of this shape, row after row.
  local function numbers(figure, shape)
    for _, layer in ipairs(figure._panels[1].layers) do
      if layer.shape == shape then
        local bytes = core.array_bytes(layer.points)
        local values = { ("d"):rep(#bytes // 8):unpack(bytes) }
        return table.move(values, 1, #values - 1, 1, {})
      end
    end
  end

  it("gives each whole number a bar of its own", function()
    local bars = numbers(lectern.plot { { histogram = { 1, 1, 2, 2, 3, 3 } } }, "bars")
    assert.same({ 0.5, 1.5, 0, 2, 1.5, 2.5, 0, 2, 2.5, 3.5, 0, 2 }, bars)
  end)

  it("gives a share Wilson's interval", function()
    local rows = {}
    for i = 1, 20 do
      rows[i] = { x = i % 2, ok = i % 2 == 1 }
    end
    local band = numbers(lectern.frame(rows):plot { x = "x", y = "ok" }, "band")
    assert.near(0.2775, band[4], 1e-4) -- none of ten
    assert.near(0.7225, band[7], 1e-4)
    assert.near(0.3, lectern.frame(rows):summarize("ok")[1].low, 1e-3)
  end)

  it("has the median and quartiles, or a summary's own interval", function()
    local rows = {}
    for i, y in ipairs { 1, 2, 3, 4, 100, 5, 5 } do
      rows[i] = { x = i <= 5 and 1 or 2, y = y }
    end
    local runs = lectern.frame(rows)
    assert.same(
      { 1, 3, 2, 4, 2, 5, 5, 5 },
      numbers(runs:plot { x = "x", y = "y", average = "median" }, "band")
    )
    local summary = runs:summarize { of = "y", by = "x" }
    assert.same(numbers(runs:plot { x = "x", y = "y" }, "band"), numbers(summary:plot { y = "mean" }, "band"))
  end)

  it("keeps a column that ends in a gap", function()
    local gappy = lectern.frame { { x = 1, y = 1 }, { x = 2, y = 2 }, { x = 3 } }
    assert.same({ 1, 1, 2, 2 }, numbers(gappy:plot {}, "linespoints"))
    contains(
      helper.notes(lectern.plot, { { x = gappy:column("x"), y = gappy:column("y") } }),
      "gap for 1 point"
    )
  end)

  it("leaves a gap for a missing x, even the first", function()
    local function positions(mark)
      local notes, figure = helper.notes(lectern.plot, { mark })
      contains(notes, "gap for 1 point")
      local points = numbers(figure, "points")
      return { points[3], points[5] }
    end
    assert.same({ 20, 30 }, positions { x = { nil, 20, 30 }, y = { 1, 2, 3 }, style = "points" })
    assert.same({ 1.5, 2.5 }, positions { x = { nil, "a", "b" }, y = { 1, 2, 3 }, offset = 0.5 })
  end)

  it("fills a heat map's cells in the terminal, and gives the scale", function()
    local drawn = require("lectern.plot.screen").characters(lectern.plot { { heatmap = { { 1, 4 } } } })
    contains(drawn, ".....88888")
    contains(drawn, "1 .:-=+*o#8 4")
  end)

  it("draws an empty frame in the terminal for a heat map without values", function()
    local _, figure = helper.notes(lectern.plot, { { heatmap = { { 0 / 0 } } } })
    contains(require("lectern.plot.screen").characters(figure), "+---")
  end)

  for _, side in ipairs { 6, 80, 120 } do -- as text, as binary, and as an image
    it(("leaves just the gaps of a heat map of side %d blank"):format(side), function()
      local rows = {}
      for j = 1, side do
        rows[j] = {}
        for i = 1, side do
          rows[j][i] = i > side / 2 and j > side / 2 and 0 / 0 or i + j
        end
      end
      local figure = helper.quietly(lectern.plot, { { heatmap = rows } })
      local quarters = { { 0.3, 0.25 }, { 0.65, 0.25 }, { 0.3, 0.7 }, { 0.65, 0.7 } }
      assert.same({ true, false, true, true }, require("drawn").colored(figure, quarters))
    end)
  end

  it("leaves a gap in a band that lacks either edge", function()
    for _, edge in ipairs { "low", "high" } do
      local band = { style = "band", low = {}, high = {} }
      for i = 1, 20 do
        band.low[i], band.high[i] = 1, 2
        band[edge][i] = i > 10 and i < 20 and 0 / 0 or band[edge][i]
      end
      local figure = helper.quietly(lectern.plot, { band, yrange = { 0, 2 } })
      local places = { { 0.3, 0.25 }, { 0.75, 0.25 }, { 0.75, 0.7 } }
      assert.same({ true, false, false }, require("drawn").colored(figure, places))
    end
  end)

  it("leaves a gap in a band where a logarithmic x axis has no place", function()
    local band = { x = { 0, 1, 10 }, low = { 1, 1, 1 }, high = { 2, 2, 2 } }
    local figure =
      helper.quietly(lectern.plot, { band, xlog = true, xrange = { 0.1, 10 }, yrange = { 1, 2 } })
    assert.same({ false, true }, require("drawn").colored(figure, { { 0.4, 0.4 }, { 0.75, 0.4 } }))
  end)

  it("takes numbers among names for names, and draws a frame's contours over its heat map", function()
    local rows = {}
    for i, batch in ipairs { 8, "full", 32, 8, "full", 32 } do
      rows[i] = { batch = batch, decay = i // 4, error = i }
    end
    local frame = lectern.frame(rows)
    for _, options in ipairs {
      { y = "error" },
      { y = "error", average = false },
      { y = "decay", z = "error", contours = true },
    } do
      options.x = "batch"
      local texts = svg_texts(frame:plot(options))
      assert.is_true(texts.full and texts["8"] and texts["32"])
    end
    contains(
      frame:plot({ x = "batch", y = "decay", z = "error", contours = { 2.5 } }):script(),
      "levels discrete 2.5"
    )
    helper.refuses(
      "contours need a heat map",
      frame.plot,
      frame,
      { x = "decay", y = "error", contours = true }
    )
  end)

  it("leaves out an inset's labels that repeat the plot's, and names an inset that has no room", function()
    local function labelled(inset, size)
      return lectern.plot { 3, 2, 1, xlabel = "epochs", ylabel = "error", inset = inset, inset_size = size }
    end
    local svg =
      require("drawn").saved(labelled(lectern.plot { 3, 2, 1, xlabel = "epochs", ylabel = "own" }), "svg")
    assert.same({ 1, 1 }, { select(2, svg:gsub("epochs", "")), (select(2, svg:gsub(">own<", ""))) })
    helper.refuses("an inset's labels leave no room", function() labelled(labelled(), 0.1):script() end)
  end)

  it("puts ISO dates on a time axis", function()
    local figure =
      lectern.plot { { x = { "2020-01-01", "2020-03-01", "2025-01-01" }, y = { 1, 2, 3 }, style = "points" } }
    local points, texts = numbers(figure, "points"), svg_texts(figure)
    assert.same({ 18262, 18262 + 31 + 29, 18262 + 5 * 365 + 2 }, { points[1], points[3], points[5] })
    assert.is_true(texts["2022"] and not texts["2020-03-01"])
  end)

  it("labels only some of many names", function()
    local x, y, shown = {}, {}, 0
    for i = 1, 300 do
      x[i], y[i] = "name" .. i, i
    end
    for words in pairs(svg_texts(lectern.plot { { x = x, y = y } })) do
      shown = shown + (words:find("^name") and 1 or 0)
    end
    assert.is_true(shown > 5 and shown < 40, tostring(shown))
  end)

  it("names a heat map's rows and columns", function()
    local texts =
      svg_texts(lectern.plot { { heatmap = { { 1, 2 } }, x = { "tanh", "relu" }, y = { "only" } } })
    assert.is_true(texts.tanh and texts.relu and texts.only)
  end)
end)

describe("a frame's series", function()
  it("each get a theory's curve in their colour", function()
    local function theory(x, group) return group.slope * x * x end
    local figure = lines_with({ 2, 5 }):plot { x = "x", y = "y", by = "slope", theory = theory }
    local points, curves = layers_of(figure, "points"), layers_of(figure, "lines")
    for i, slope in ipairs { 2, 5 } do
      assert.equal(points[i].pen.color, curves[i].pen.color)
      assert.same({ 3, 9 * slope }, curves[i].points[#curves[i].points]:totable())
    end
    assert.are_not.equal(curves[1].pen.color, curves[2].pen.color)
    assert.equal(2, #figure._panels[1].entries)
  end)

  it("take labels for columns and values", function()
    local data, labels = lines_with { 2, 5 }, { slope = "σ", first = "Erst", x = "time", y = "a_b" }
    local texts = svg_texts(data:plot { x = "x", y = "y", by = { "slope", "kind" }, labels = labels })
    assert.is_true(texts["σ = 2, Erst"] and texts.time and texts.a_b)
    refuses('did you mean "slope"', data.plot, data, { x = "x", y = "y", labels = { slop = "σ" } })
  end)

  it("get a colour bar if they are many", function()
    local figure = lines_with(lectern.range(1, 40)):plot { x = "x", y = "y", by = "slope" }
    local texts, lines = svg_texts(figure), layers_of(figure, "linespoints")
    assert.is_true(texts.slope and not texts["slope = 1"])
    assert.same({ 0x440154, 0xADDC30 }, { lines[1].pen.color, lines[40].pen.color })
  end)

  it("stand side by side as bars", function()
    local figure = lines_with({ 2, 5 }):plot { x = "x", y = "y", by = "slope", style = "bars" }
    for i, edges in ipairs { { 2.6, 3, 0, 6 }, { 3, 3.4, 0, 15 } } do
      assert.near(0, (layers_of(figure, "bars")[i].points[3] - edges):norm(), 1e-12)
    end
  end)

  it("are coloured points if z lies on no grid", function()
    local rng, rows = lectern.rng(1), {}
    for i = 1, 1000 do
      rows[i] = { x = rng:normal(), y = rng:normal(), z = i }
    end
    local figure = lectern.frame(rows):plot { x = "x", y = "y", z = "z" }
    assert.same({ rows[7].x, rows[7].y, 7 }, layers_of(figure, "spots")[1].points[7]:totable())
    assert.is_true(#figure:script() < 100000 and svg_texts(figure)["800"])
  end)
end)

describe("colours", function()
  it("diverge from white at zero", function()
    local z = layout.views(lectern.plot { { heatmap = { { -1, 4 } } }, palette = "diverging" })[1].axes.z
    assert.same({ -4, 4 }, { z.from, z.to })
  end)

  it("may have one bar for several panels", function()
    local low, high = lectern.plot { { heatmap = { { 1, 2 } } } }, lectern.plot { { heatmap = { { 3, 9 } } } }
    local views = layout.views(lectern.panels { low, high, share = "z" })
    assert.same({ false, true }, { views[1].has_bar, views[2].has_bar })
    assert.same({ 1, 9 }, { views[1].axes.z.from, views[1].axes.z.to })
  end)

  it("tie a second axis to its curve", function()
    local script =
      lectern.plot({ { y = { 1, 2 } }, { y = { 5, 3 }, axis = "y2" }, y2label = "rate" }):script()
    assert.is_truthy(script:find('set label "rate"[^\n]*textcolor rgb "#d55e00"'))
  end)
end)

describe("contours", function()
  it("follow the lines of equal value", function()
    local along, rows = lectern.range(-2, 2, 0.1), {}
    for j, y in ipairs(along) do
      rows[j] = lists.map(along, function(x) return x * x + y * y end)
    end
    local figure = lectern.plot { { contours = rows, x = along, y = along, levels = { 1, 2.25 } } }
    local path, found = helper.folder() .. "/lines", {}
    local script = figure:script("svg") .. ("set print '%s'\nprint $data1_lines\n"):format(path)
    helper.run { "gnuplot", helper.file(script) }
    for x, y, level in helper.read(path):gmatch("\n *([-%d]%S*) +(%S+) +(%S+)") do
      assert.near(tonumber(level), x * x + y * y, 0.01)
      found[tonumber(level)] = true
    end
    assert.same({ [1] = true, [2.25] = true }, found)
  end)
end)

describe("an inset", function()
  local small = lectern.plot { 1, 4, 2 }

  it("goes where it covers nothing", function()
    local rising = { y = function(x) return x ^ 12 end, from = 0, to = 1 }
    local outer, inner = table.unpack((layout.views(lectern.plot { rising, inset = small })))
    assert.is_true(inner.left > outer.left and inner.left + inner.width < outer.left + 0.7 * outer.width)
    assert.is_true(inner.bottom > outer.bottom + 0.4 * outer.height)
    assert.is_true(inner.bottom + inner.height < outer.bottom + outer.height)
  end)

  it("warns if there is no such place", function()
    local figure = lectern.plot { { heatmap = { { 1, 2 } } }, inset = small }
    contains(helper.notes(figure.script, figure), "the inset covers")
  end)
end)

describe("a label", function()
  it("goes to LaTeX as it is, if that is asked for", function()
    local figure = lectern.plot {
      1,
      2,
      xlabel = lectern.latex([[$\frac{a}{b} + c$]], "a/b + c"),
      ylabel = "‖w‖ ∝ $",
    }
    local tex = saved(figure, "tex")
    contains(tex, [[$\frac{a}{b} + c$]])
    contains(tex, [[$\Vert$w$\Vert$ $\propto$ \$]])
    helper.lacks(tex, "a/b")
    assert.is_true(svg_texts(figure)["a/b + c"])
  end)

  it("stacks a subscript and a superscript", function()
    local figure = lectern.plot { 1, 2, xlabel = lectern.markup("x_{opt}^2") }
    contains(saved(figure, "tex"), [[x\rlap{\textsuperscript{2}}\textsubscript{opt}]])
    contains(figure:script(), [[x\100^{2}_{opt}]])
  end)

  it("that tags a panel stays at its plot, beside a legend above another", function()
    local with_legend = lectern.plot { { y = { 1, 2 }, label = "a" }, legend = "above" }
    local views = layout.views(lectern.panels { with_legend, lectern.plot { 1, 2 } })
    assert.is_true(views[2].offsets.title < 0.5 and views[1].offsets.legend > 1.25)
  end)
end)

describe("a frame's figure", function()
  local rows = {}
  for i = 0, 23 do
    table.insert(rows, { x = i % 2, y = i // 2 % 2, e = i == 23 and 1000 or 1, group = i // 4 % 2 })
  end
  local results = lectern.frame(rows)

  it("gives all the boxes of a group one colour, and one entry in the legend", function()
    for _, labels in ipairs { {}, { group = lectern.markup("*g*") } } do
      local figure = results:plot { x = "x", y = "e", by = "group", style = "box", labels = labels }
      local colors = lists.map(layers_of(figure, "box"), function(box) return box.pen.color end)
      assert.same({ colors[1], colors[1], colors[3], colors[3] }, colors)
      assert.not_equal(colors[1], colors[3])
      assert.equal(2, #figure._panels[1].entries)
    end
  end)

  it("has the mean or the median in each cell of a heat map", function()
    local function highest(average)
      return results:plot({ x = "x", y = "y", z = "e", average = average })._panels[1].axes.z.max
    end
    assert.equal(1005 / 6, highest("mean"))
    assert.equal(1, highest("median"))
  end)

  it("does not pass over an option in silence", function()
    refuses("z cannot go with by", results.plot, results, { x = "x", y = "y", z = "e", by = "group" })
    local options = { x = "x", y = "e", style = "box", level = 0.5 }
    contains(helper.notes(results.plot, results, options), "level has no effect")
    options = { x = "x", y = "e", theory = function() return results end }
    refuses("what theory returns must be a number", results.plot, results, options)
  end)

  it("warns of a band that runs off a logarithmic axis", function()
    local options = { x = "x", y = "e", ylog = true }
    contains(helper.notes(results.plot, results, options), "1 interval reaches zero")
    options.average = "median"
    assert.equal("", (helper.notes(results.plot, results, options)))
  end)
end)

describe("a colour bar", function()
  local function map(options) return lectern.plot(lists.merge({ { heatmap = { { -1, 0, 3 } } } }, options)) end

  it("that diverges has white at 0, whatever its range", function()
    for _, case in ipairs { { { -1, 3 }, 0.25 }, { { 0, 1 }, 0 }, { { 3, -1 }, 0.75 }, { {}, 0.5 } } do
      local view = layout.views(map { palette = "diverging", zrange = case[1] })[1]
      assert.equal(0xF7F7F7, require("lectern.plot.style").color_at(view.ramp, case[2]))
    end
  end)

  it("is shared only with a panel that has the same colours and label", function()
    local function has_own_bar(first, second)
      return layout.views(lectern.panels { map(first), map(second), share = "z" })[1].has_bar
    end
    assert.is_false(has_own_bar({ zlabel = "A" }, { zlabel = "A" }))
    assert.is_true(has_own_bar({ zlabel = "A" }, { zlabel = "B" }))
    assert.is_true(has_own_bar({}, { palette = "diverging" }))
  end)
end)
