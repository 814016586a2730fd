-- The wrong values that spec/hostile.lua lets a function accept. It fails on a line that is not needed.
--
-- An entry has kinds of value, and the places that take them. In a place, * stands for any name or index.
-- A function's name alone stands for all its places. The kinds are those of `kind_of` in that spec,
-- or "anything".

local BY_DESIGN = {
  {
    -- false counts as left out, so that `option = condition and value` works.
    kinds = { "false for nil" },
    "lectern.read",
    "data:slice",
    "data:split",
    "data:folds",
    "frame:dataset",
    "lectern.scaler",
    "lectern.multiple_correlation",
    "lectern.onset",
    "lectern.stop.li_peng",
    "lectern.stop.patience",
    "lectern.stop.gl",
    "lectern.stop.pq",
    "lectern.stop.up",
    "lectern.family",
    "family:instance",
    "f:sample",
    "lectern.trial",
    "lectern.plot_rho",
    "lectern.sweep",
    "lectern.results",
    "lectern.merge",
    "lectern.range",
    "frame:summarize",
    "frame:plot",
    "frame:format",
    "lectern.plot",
    "lectern.panels",
    "figure:script",
    "lectern.fit",
    "model:apply",
    "model:plot",
    "lectern.theory.committee",
    "lectern.theory.saad_solla",
    "lectern.theory.match_units",
    "lectern.transition",
  },
  {
    kinds = { "anything" },
    "lectern.frame: rows[*].a", -- a frame holds any value
    "frame:where: condition.a", -- and so any value may be looked for
    "lectern.sweep: options.depends[*]", -- any value can go into the digest
  },
  {
    -- A grid has numbers, strings and booleans, alone or in a list. Infinity may mean "no limit".
    kinds = { "boolean", "false for nil", "number", "infinity", "string" },
    "lectern.sweep: options.grid.a",
    "lectern.sweep: options.grid.a[*]",
  },
  {
    kinds = { "NaN", "infinity" },
    "lectern.array: values[*][*]", -- an array holds any double
    "array:dot: other[*]",
  },
  {
    kinds = { "infinity" },
    "rng:split", -- a cell's values are the keys of its stream
    "frame:format: options.rows", -- it shows all the rows
  },
  {
    -- Data that is missing or not finite leaves a gap in a figure.
    kinds = { "nil", "NaN", "infinity" },
    "lectern.plot: options[1].x[*]",
    "lectern.plot: options[2].x[*]",
    "lectern.plot: options[1].y[*]",
    "lectern.plot: options[*].low[*]",
    "lectern.plot: options[*].high[*]",
    "lectern.plot: options[*].histogram[*]",
    "lectern.plot: options[*].box[*]",
    "lectern.plot: options[*].heatmap[*][*]",
  },
  {
    -- Positions may be names, and a column of booleans gives two names.
    kinds = { "string", "boolean" },
    "lectern.plot: options[*].x[*]",
    "lectern.plot: options[6].y[*]",
  },
  {
    kinds = { "number" },
    "lectern.plot: options[5].x", -- a box stands at a name or at a number
    "lectern.plot: options.xticks[2]", -- a tick needs no label
    "lectern.plot: options.xticks[2][2]", -- a label may be a number
  },
  {
    kinds = { "string" },
    "lectern.plot: options[8].x", -- words may stand at a name
  },
  {
    kinds = { "nil" },
    "lectern.plot: options.xrange[*]", -- that end is the data's
  },
}

-- Each of these is to be mended, in the function or in its annotation, and then taken out.
local KNOWN_FAULTS = {
  {
    -- The value is not looked at, at least beside the other options of the good call.
    kinds = { "anything" },
    "lectern.results: options.name",
    "frame:plot: options.low",
    "frame:plot: options.high",
    "lectern.plot: options[*].density",
    "lectern.plot: options[5].x",
  },
  {
    -- It is checked only when there is a terminal to draw on.
    kinds = { "table", "object" },
    "trainer:run: options.live",
  },
  {
    -- Whatever it is, it becomes a name on the axis.
    kinds = { "table", "object", "function", "other" },
    "lectern.plot: options[*].x[*]",
    "lectern.plot: options[6].y[*]",
    "lectern.plot: options[*].x",
    "lectern.plot: options[6].y",
  },
  {
    -- An object that is written in Lua passes for a plain table.
    kinds = { "object" },
    "lectern.sweep: options.grid",
    "frame:plot: options.*range",
    "lectern.plot: options.*range",
    "lectern.plot: options[*].heatmap[*]",
  },
  {
    -- A list may have a gap.
    kinds = { "nil" },
    "lectern.plot: options[*]",
    "lectern.plot: options.xticks[*]",
  },
  {
    -- They pass for a label, or for the length of all the error bars.
    kinds = { "NaN", "infinity" },
    "lectern.plot: options[*].error",
    "lectern.plot: options[*].text",
    "lectern.plot: options[*].label",
    "lectern.plot: options.*label",
    "lectern.plot: options.title",
    "lectern.plot: options.xticks[2][2]",
    "lectern.panels: options.title",
    "lectern.plot_rho: more.title",
    "frame:plot: options.*label",
    "frame:plot: options.title",
  },
  {
    -- false passes for nil in a list too.
    kinds = { "boolean" },
    "lectern.plot: options.xrange[*]",
    "lectern.plot: options.xticks[2][2]",
  },

  -- The function takes more than its annotation says.
  { kinds = { "anything" }, "lectern.sweep: options.depends" },
}

return { by_design = BY_DESIGN, known_faults = KNOWN_FAULTS }
