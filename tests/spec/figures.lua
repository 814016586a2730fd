local core = require("lectern.core")
local drawn = require("drawn")
local helper = require("helper")
local lectern = require("lectern")

local contains, refuses = helper.contains, helper.refuses
local saved, svg_texts = drawn.saved, drawn.svg_texts

local function pdf_text(figure, ...)
  return helper.run({ "pdftotext", select(2, saved(figure, "pdf")), "-", ... }).output
end

-- The boxes of the words in a figure's PDF, and the size of its page.
local function pdf_words(figure)
  local listing = pdf_text(figure, "-bbox")
  local words = {}
  for left, top, right, bottom, word in
    listing:gmatch('xMin="(.-)" yMin="(.-)" xMax="(.-)" yMax="(.-)">(.-)</word>')
  do
    words[#words + 1] = {
      left = tonumber(left),
      top = tonumber(top),
      right = tonumber(right),
      bottom = tonumber(bottom),
      text = word,
    }
  end
  local width, height = listing:match('page width="(.-)" height="(.-)"')
  return words, tonumber(width), tonumber(height)
end

local LINE = { y = { 1, 3, 2 } }

describe("a figure", function()
  local x, y = { 1, 2, 3, 4 }, { 2, 5, 3, 9 }
  local MARKS = {
    { x = x, y = y, style = "steps", label = "steps" },
    { x = x, y = y, error = 0.5, label = "bars" },
    { x = x, y = y, low = x, high = { 3, 6, 5, 10 }, style = "linespoints", label = "band" },
    { y = math.sqrt, axis = "y2", label = "curve" },
    { histogram = y, label = "histogram" },
    { hline = 4, label = "rule" },
    { xspan = { 2, 3 }, label = "shade" },
    { text = "note", x = 2, y = 8 },
  }
  local FIGURES = {
    marks = lectern.plot(MARKS),
    boxes = lectern.plot {
      { box = { 1, 2, 3, 4, 99 }, label = "a rather long name" },
      { box = y, label = "another long name" },
      { box = x, label = "third" },
      ylog = true,
    },
    heatmap = lectern.plot { { heatmap = { x, y }, x = { 1, 2, 4, 8 } }, xlog = 2, zlabel = "height" },
    surface = lectern.plot { { surface = { x, y, x } }, xlabel = "across", ylabel = "along", zlabel = "up" },
    extremes = lectern.plot {
      { x = { -1e-9, 3e-9 }, y = { 1e7, 5e8 } },
      title = ("a title that runs on "):rep(4),
      size = "slide",
    },
  }
  FIGURES.panels = lectern.panels {
    FIGURES.marks,
    FIGURES.heatmap,
    FIGURES.boxes,
    FIGURES.extremes,
    title = "all four",
    height = "15cm",
  }

  for _, name in ipairs(require("lectern.base.lists").keys(FIGURES)) do
    it("comes out in every format, with no word clipped: " .. name, function()
      for extension, start in pairs {
        pdf = "%%PDF",
        png = "\137PNG",
        svg = "<%?xml",
        eps = "%%!PS",
        tex = "%% GNUPLOT",
      } do
        assert.is_truthy(saved(FIGURES[name], extension):find("^" .. start))
      end
      contains(require("lectern.plot.screen").characters(FIGURES[name]), "\n")
      local words, width, height = pdf_words(FIGURES[name])
      assert.is_true(#words > 5)
      for _, word in ipairs(words) do
        assert.is_true(
          word.left >= 0 and word.top >= 0 and word.right <= width and word.bottom <= height,
          word.text
        )
      end
    end)
  end

  it("has a size in real units, text of that size, and embedded fonts", function()
    local figure = lectern.plot { LINE, title = "Title", width = "10cm", height = "2in" }
    local words, width, height = pdf_words(figure)
    assert.same({ 283, 144 }, { width, height })
    assert.near(8 * 1.17, words[1].bottom - words[1].top, 1.2)
    contains(saved(figure, "svg"), 'width="283pt" height="144pt"')
    assert.same({ 1179, 600, 25 }, { (">I4I4"):unpack(saved(figure, "png"), 17) })
    assert.is_truthy(
      helper.run({ "pdffonts", (select(2, saved(figure, "pdf"))) }).output:find(" yes +yes +yes ")
    )
  end)

  local AWKWARD = {
    "a_b^c {d}",
    'it\'s "so"',
    "`touch pwned`",
    "100% of %d %s",
    "@macro & ~x",
    "back\\slash \\n",
    "''#;",
    "ρ ≈ α²",
    "过拟合",
    "<b>$x$</b>",
  }

  it("shows every label as typed", function()
    for _, words in ipairs(AWKWARD) do
      for _, options in ipairs {
        { LINE, title = words },
        { LINE, ylabel = words },
        { { y = y, label = words } },
        { LINE, { text = words, x = 2, y = 1.5 } },
        { { x = { words }, y = { 1 } } },
        { { surface = { x, y } }, xticks = { { 2, words } } },
      } do
        assert.is_true(svg_texts(lectern.plot(options))[words], words)
      end
      contains(pdf_text(lectern.plot { LINE, title = words }), words)
    end
    local texts = svg_texts(lectern.plot { LINE, title = "one\nsystem('two')" })
    assert.is_true(texts.one and texts["system('two')"])
  end)

  it("has markup only on request", function()
    local texts = svg_texts(lectern.plot { LINE, title = lectern.markup("*x*_{a@b}^2\\_y") })
    assert.is_true(texts["x2a@b_y"]) -- of two that are stacked, the shorter comes first
    refuses("leaves a { open", lectern.markup, "x_{1")
  end)

  it("takes a file name only as a file name", function()
    local folder = helper.folder()
    local names = { "-.svg", "`touch a`.gp", "|touch b.gp", "|touch c.png", 'x "y" %d.tex' }
    for _, name in ipairs(names) do
      helper.output(
        { "-e", ("lectern.plot({ { y = { 1, 2 } }, title = '`touch d`' }):save(%q)"):format(name) },
        { folder = folder }
      )
      if name:find("gp$") then
        assert.is_nil(helper.run({ "gnuplot", "./" .. name }, { folder = folder }).fate)
      end
    end
    local expected =
      { "`touch a`.pdf", "|touch b.pdf", "x+20+22y+22+20+25d-graphics.pdf", table.unpack(names) }
    table.sort(expected)
    assert.same(expected, helper.files_in(folder))
  end)

  it("saves a script from which gnuplot draws the same, with every digit", function()
    local figure = lectern.plot { { x = { 1 / 3, 2 }, y = { 0.1 + 0.2, 1e-300 } }, title = "t_1" }
    local script, path = saved(figure, "gp")
    contains(script, "0.3333333333333333 0.30000000000000004\n2 1e-300\n")
    helper.run({ "gnuplot", path }, { folder = path:match("(.*)/") })
    local function pixels(pdf) return core.digest(helper.run({ "pdftoppm", pdf }).output) end
    assert.equal(pixels(select(2, saved(figure, "pdf"))), pixels((path:gsub("gp$", "pdf"))))
  end)

  it("draws many points the same in binary as in text", function()
    local data = lectern.teacher({ layers = { 1, 1 }, noise_sd = 1 }):sample(6000)
    local one = lectern.plot { { x = data:column(1), y = data:column(2), style = "points" }, LINE }
    local figure = lectern.panels { one, one }
    assert.is_true(
      saved(figure, "png") == helper.run({ "gnuplot", "/dev/stdin" }, { input = figure:script("png") }).output
    )
  end)

  it("compiles in LaTeX, from another folder", function()
    if not helper.has("pdflatex") then
      return pending("needs pdflatex")
    end
    local folder = helper.folder()
    local marks = { title = lectern.markup("*ε*_{opt}^2"), ylog = true, size = "two-column" }
    for _, words in ipairs(AWKWARD) do
      if words ~= "过拟合" then
        table.insert(marks, { y = { 1e-9, #marks + 1 }, label = words })
      end
    end
    core.make_folder(folder .. "/figures")
    lectern.plot(marks):save(folder .. "/figures/my_figure.tex")
    helper.write(
      folder .. "/paper.tex",
      "\\documentclass{article}\\usepackage{graphicx,color}\\begin{document}\\input{figures/my_figure}\\end{document}"
    )
    local result = helper.run({ "pdflatex", "-halt-on-error", "paper.tex" }, { folder = folder })
    assert.is_nil(result.fate, result.output)
    contains(helper.run({ "pdftotext", folder .. "/paper.pdf", "-" }).output, "100% of %d %s")
  end)

  it("labels logarithmic axes with powers", function()
    local texts = svg_texts(lectern.plot { { x = { 1, 2 ^ 17 }, y = { 1e-6, 1 } }, xlog = 2, ylog = true })
    assert.is_true(texts["216"] and texts["10\u{2212}4"])
  end)

  it("puts its legend where it covers no data", function()
    local function place(...)
      local figure = lectern.plot { ... }
      return require("lectern.plot.layout").views(figure)[1].legend.place
    end
    assert.equal("top right", place { x = { 0, 1 }, y = { 1, 0 }, label = "falls" })
    assert.equal("top left", place { x = { 0, 1 }, y = { 0, 1 }, label = "rises" })
    assert.equal(
      "bottom left",
      place({ x = { 0, 1 }, y = { 1, 1 }, label = "both" }, { x = { 0, 1 }, y = { 1, 0 } })
    )
    assert.equal("above", place { x = { 0, 1 }, low = { 0, 0 }, high = { 1, 1 }, label = "fills" })
  end)

  it("tags its panels, and labels a shared axis once", function()
    local panel = lectern.plot { { y = { 700, 900 }, label = "same" }, ylabel = "height" }
    local text = pdf_text(lectern.panels { panel, panel, share = "y" })
    for _, once in ipairs { "%(a%)", "%(b%)", "height", "800", "same" } do
      assert.equal(1, select(2, text:gsub(once, "")), once)
    end
  end)

  it("leaves gaps, and counts what it cannot show", function()
    local notes, figure =
      helper.notes(lectern.plot, { { y = { 1, 2, 0 / 0, 3, 4, math.huge, 5, 6, 0, -1 } }, ylog = true })
    contains(notes, "left a gap for 2 points")
    contains(notes, "left out 2 points at or below zero")
    local curve = saved(figure, "svg"):match("gnuplot_plot_1.- d='(.-)'")
    assert.same({ 3, 3 }, { select(2, curve:gsub("M", "")), select(2, curve:gsub("L", "")) })
  end)

  it("refuses what it cannot draw", function()
    refuses("series 1: y is empty", lectern.plot, { { y = {} } })
    refuses("there are 2 points, but y has 3", lectern.plot, { { x = { 1, 2 }, y = { 1, 2, 3 } } })
    refuses("all are NaN or infinite", lectern.plot, { { y = { 0 / 0 } } })
    refuses('point 2 must be a number, not "3"', lectern.plot, { { y = { 1, "3" } } })
    refuses('did you mean "xlabel"?', lectern.plot, { LINE, xlable = "x" })
    refuses("braces of its own", lectern.plot, LINE)
    refuses('cannot be "jpg"', FIGURES.marks.save, FIGURES.marks, "figure.jpg")
  end)

  it("refuses what it would misread or ignore", function()
    local frame = lectern.frame { { a = 1 } }
    for _, case in ipairs {
      { "each x must be a number or a name, not a table", { x = lectern.array { x, y }, y = { 1, 2 } } },
      { "each x must be a number or a name, not a function", { x = { "a", print }, y = { 1, 2 } } },
      { "x must be a list of numbers, not 1", { x = 1, y = { 1 } } },
      { 'x must be a list of numbers, not "a"', { x = "a", y = { 1 } } },
      { "x must be a list of numbers, not true", { x = true, y = { 1 } } },
      { "each y must be a number or a name", { heatmap = { x }, y = { {} } } },
      { "each x is missing", { heatmap = { x }, x = { "a", nil, "c", "d" } } },
      { "row 2 must be a list of 1 number, not a frame", { heatmap = { { 1 }, frame } } },
      { "x must be a number or a name, not a table", { box = y, x = x } },
      { "error must be a finite number", { y = y, error = 0 / 0 } },
      { "label must be a finite number", { box = y, x = "a", label = 0 / 0 } },
      { "density must be true or false", { histogram = y, density = "no" } },
      { "there are no points to draw", { surface = { { 0 / 0 } } } },
    } do
      refuses(case[1], lectern.plot, { case[2] })
    end
    refuses("xrange must be {from, to}", lectern.plot, { LINE, xrange = { min = 0, max = 1 } })
    refuses("series 2 is missing", lectern.plot, { LINE, nil, LINE })
    refuses("tick 2 is missing", lectern.plot, { LINE, xticks = { 1, nil, 3 } })
    refuses("panel 2 is missing", lectern.panels, { FIGURES.marks, [3] = FIGURES.marks })
  end)

  it("takes false for an option that is left out", function()
    local figure = lectern.plot {
      { histogram = y, density = false, label = false, color = false },
      title = false,
      xrange = { false, 9 },
      xticks = { { 2, false } },
    }
    local plain = lectern.plot { { histogram = y }, xrange = { nil, 9 }, xticks = { 2 } }
    assert.equal(plain:script(), figure:script())
  end)

  it("leaves no partial file when gnuplot is missing or fails, or the disk is full", function()
    local folder = helper.folder()
    helper.write(folder .. "/old.pdf", "%PDF-old")
    local broken = lectern.plot { LINE, gnuplot = "set nonsense" }
    refuses("set nonsense", broken.save, broken, folder .. "/old.pdf")
    local code = "lectern.plot({ { y = { 1, 2 } } }):save('new.%s')"
    contains(
      helper.run({ "env", "PATH=/nowhere", helper.program, "-e", code:format("pdf") }, { folder = folder }).errors,
      "gnuplot-nox"
    )
    for _, extension in ipairs { "png", "tex" } do
      local full = helper.run(
        { "sh", "-c", 'trap "" XFSZ; ulimit -f 1; exec "$0" -e "$1"', helper.program, code:format(extension) },
        { folder = folder }
      )
      assert.is_truthy(
        full.errors:find("File too large") or full.errors:find("is the disk full"),
        full.errors
      )
    end
    assert.same({ { "old.pdf" }, "%PDF-old" }, { helper.files_in(folder), helper.read(folder .. "/old.pdf") })
  end)

  it("leaves no process or descriptor behind after 500", function()
    local path = helper.folder() .. "/figure.svg"
    local figure = lectern.plot { LINE }
    collectgarbage()
    collectgarbage("stop")
    finally(function() collectgarbage("restart") end)
    local descriptors = #core.list_folder("/proc/self/fd")
    for _ = 1, 500 do
      figure:save(path)
    end
    assert.equal(descriptors, #core.list_folder("/proc/self/fd"))
    assert.equal("", helper.read("/proc/thread-self/children"))
  end)
end)

describe("frame:plot", function()
  local results = lectern.sweep {
    grid = { n = { 20, 10 }, k = { 2, 1 } },
    repeats = 3,
    run = function(cell) return { error = cell.n * cell.k + cell.run } end,
  }

  it("draws means with their 95% band, and labels the legend", function()
    local figure = results:plot { x = "k", y = "error", by = "n" }
    local low, high = figure:script():match("\n1 12 (%S+) (%S+)\n2 22 ")
    assert.near(12 - 4.302652729749464 / math.sqrt(3), tonumber(low), 1e-10)
    assert.near(12 + 4.302652729749464 / math.sqrt(3), tonumber(high), 1e-10)
    local texts = svg_texts(figure)
    assert.is_true(texts["n = 10"] and texts["n = 20"] and texts.k and texts.error)
  end)

  it("refuses a wrong interval or a gap among the marks", function()
    refuses('there is no column "lo"', results.plot, results, { y = "error", style = "box", low = "lo" })
    refuses("mark 1 is missing", results.plot, results, { y = "error", [2] = { hline = 1 } })
  end)

  it("names a box after a parameter that is infinite", function()
    local limits = lectern.frame { { limit = 1, y = 1 }, { limit = math.huge, y = 2 } }
    assert.is_true(svg_texts(limits:plot { x = "limit", style = "box" }).Inf)
  end)

  it(
    "draws a heat map of means",
    function() contains(results:plot({ x = "k", y = "n", z = "error" }):script(), "1.5 2.5 15 25 42\n") end
  )

  it(
    "says when it averages over a parameter",
    function()
      contains(helper.notes(results.plot, results, { x = "k", y = "error" }), "each point averages over n")
    end
  )
end)
