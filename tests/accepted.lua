-- The wrong values that spec/hostile.lua lets a function accept. It fails on a line that is not needed.
--
-- An entry has kinds of value, and the places that take them. In a place, * stands for any name or index.
-- A function's name alone stands for all its places, and * alone for every function. The kinds are those
-- of `kind_of` in that spec, or "anything".

return {
  {
    -- false counts as left out, so that `option = condition and value` works.
    kinds = { "false for nil" },
    "*",
  },
  {
    kinds = { "anything" },
    "lectern.frame: rows[*].a", -- a frame holds any value
    "frame:where: condition.a", -- and so any value may be looked for
    "lectern.sweep: options.depends", -- any value can go into the digest, alone or in a list
    "lectern.sweep: options.depends[*]",
  },
  {
    -- A grid has numbers, strings and booleans, alone or in a list. Infinity may mean "no limit".
    kinds = { "boolean", "number", "infinity", "string" },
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
    -- In a list too, false counts as left out.
    kinds = { "boolean" },
    "lectern.plot: options.xrange[*]",
    "lectern.plot: options.xticks[2][2]",
  },
  {
    kinds = { "nil" },
    "lectern.plot: options.xrange[*]", -- that end is the data's
  },
}
