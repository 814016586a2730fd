-- The text on a figure: its markup, its size, and its spelling for gnuplot and for LaTeX.
local check = require("lectern.core").check
local lists = require("lectern.base.lists")
local public = require("lectern.base.public")
local text = require("lectern.base.text")

local label = {}
local Markup = public.class("markup")

label.LINE_HEIGHT = 1.25 -- in font sizes

---@class lectern.Run a stretch of text in one style
---@field text string
---@field shift? "^"|"_"
---@field italic? boolean

---@alias lectern.Line lectern.Run[]

---@param words string
---@param what string
---@return string
local function checked_text(words, what)
  if not utf8.len(check.string(words, what)) then
    check.fail(what .. " is not valid UTF-8")
  end
  return (words:gsub("\t", " "):gsub("[\1-\9\11-\31\127]", ""))
end

---@param source string
---@return lectern.Line
local function parse_line(source)
  local runs, italic, shift, braced, escaped = {}, false, nil, false, false
  for letter in source:gmatch(utf8.charpattern) do
    local command = not escaped and letter
    escaped = command == "\\"
    if command == "*" then
      italic = not italic
    elseif (command == "^" or command == "_") and not shift then
      shift = command
    elseif command == "{" and shift and not braced then
      braced = true
    elseif command == "}" and braced then
      shift, braced = nil, false
    elseif not escaped then
      local last = runs[#runs]
      if last and last.shift == shift and last.italic == italic then
        last.text = last.text .. letter
      else
        runs[#runs + 1] = { text = letter, shift = shift, italic = italic }
      end
      shift = braced and shift or nil
    end
  end
  if shift or italic then
    check.fail(("markup: %s leaves a %s open"):format(text.literal(source), braced and "{" or shift or "*"))
  end
  return runs
end

---@param source string
---@return lectern.Markup
function label.markup(source)
  local lines = {}
  for line in (checked_text(source, "markup: the text") .. "\n"):gmatch("(.-)\n") do
    lines[#lines + 1] = parse_line(line)
  end
  return setmetatable({ lines = lines, source = source }, Markup)
end

---@param self { source: string }
---@return string
function Markup.__tostring(self) return self.source end

---The lines of a user's string, number or markup; none for nil.
---@param value any
---@param what string
---@return lectern.Line[]
function label.lines(value, what)
  if public.is(value, Markup) then
    return value.lines
  elseif value == nil or value == "" or value == false then
    return {}
  end
  local lines = {}
  for line in
    (checked_text(type(value) == "number" and text.plain(value) or value, what) .. "\n"):gmatch("(.-)\n")
  do
    lines[#lines + 1] = { { text = line } }
  end
  return lines
end

---Widths in font sizes, a little above those of DejaVu Sans, the widest of the usual fonts.
local WIDTHS = { ["^[ijl.,:;'|!IJ ]"] = 0.33, ["^[frt()%[%]/\\-]"] = 0.41, ["^[mwMW%%@]"] = 0.98 }
WIDTHS["^[A-HK-LN-VX-Z&]"], WIDTHS["^[=+<>^~#]"], WIDTHS["^\u{2212}"], WIDTHS["^×"] = 0.74, 0.84, 0.84, 0.84

---@param letter string
---@return number
local function letter_width(letter)
  for pattern, width in pairs(WIDTHS) do
    if letter:find(pattern) then
      return width
    end
  end
  return text.width(letter) == 2 and 1.02 or #letter > 1 and 0.7 or 0.64
end

---The width of the longest line, in font sizes.
---@param lines lectern.Line[]
---@return number
function label.width(lines)
  local widest = 0
  for _, line in ipairs(lines) do
    local width = 0
    for _, run in ipairs(line) do
      for letter in run.text:gmatch(utf8.charpattern) do
        width = width + letter_width(letter) * (run.shift and 0.8 or 1)
      end
    end
    widest = math.max(widest, width)
  end
  return widest
end

---@param lines lectern.Line[]
---@return number
function label.height(lines) return #lines * label.LINE_HEIGHT end

---Adds a word to a line, within its last run if the style is the same.
---@param line lectern.Line
---@param word lectern.Run
---@return lectern.Line
local function extended(line, word)
  local last, longer = line[#line], lists.join(line)
  local same = last and last.shift == word.shift and last.italic == word.italic
  longer[same and #line or #line + 1] = same and lists.merge(last, { text = last.text .. word.text }) or word
  return longer
end

---Breaks lines at spaces, where they are wider than `width` font sizes.
---@param lines lectern.Line[]
---@param width number
---@return lectern.Line[]
function label.wrap(lines, width)
  local wrapped = {}
  for _, line in ipairs(lines) do
    local current = {}
    for _, run in ipairs(line) do
      for space, letters in run.text:gmatch("( *)([^ ]*)") do
        local longer = extended(current, lists.merge(run, { text = space .. letters }))
        if space ~= "" and current[1] and label.width { longer } > width then
          wrapped[#wrapped + 1], longer = current, { lists.merge(run, { text = letters }) }
        end
        current = longer
      end
    end
    wrapped[#wrapped + 1] = current
  end
  return wrapped
end

-- Octal escapes that start with 0 mean different things to gnuplot 5 and 6, and none here does.
local LITERAL = { ["\\"] = "\\134", ['"'] = '\\"', ["`"] = "\\140", ["@"] = "\\100", ["\n"] = "\\n" }

---A string constant that gnuplot reads back as it is, and never runs.
---@param words string
---@return string
function label.quote(words) return '"' .. words:gsub('[\\"`@\n]', LITERAL):gsub("[%z\1-\31]", "") .. '"' end

local TEX = {
  ["\\"] = "\\textbackslash{}",
  ["^"] = "\\textasciicircum{}",
  ["~"] = "\\textasciitilde{}",
  ["<"] = "\\textless{}",
  [">"] = "\\textgreater{}",
  ["|"] = "\\textbar{}",
  ["`"] = "\\textasciigrave{}",
  ["'"] = "\\textquotesingle{}",
  ['"'] = "\\texttt{\\char34}",
  ["-"] = "-{}",
  ["["] = "{[}",
  ["\u{2212}"] = "$-$",
  ["′"] = "$'$",
}
for letter in ("#$%&_{}"):gmatch(".") do
  TEX[letter] = "\\" .. letter
end
for letter, name in
  ([[α alpha β beta γ gamma δ delta ε varepsilon ϵ epsilon ζ zeta η eta θ theta ι iota κ kappa
    λ lambda μ mu ν nu ξ xi π pi ρ rho ς varsigma σ sigma τ tau υ upsilon φ varphi ϕ phi χ chi ψ psi ω omega
    Γ Gamma Δ Delta Θ Theta Λ Lambda Ξ Xi Π Pi Σ Sigma Υ Upsilon Φ Phi Ψ Psi Ω Omega ο mathit{o}
    Α mathrm{A} Β mathrm{B} Ε mathrm{E} Ζ mathrm{Z} Η mathrm{H} Ι mathrm{I} Κ mathrm{K} Μ mathrm{M}
    Ν mathrm{N} Ο mathrm{O} Ρ mathrm{P} Τ mathrm{T} Χ mathrm{X}
    × times ≈ approx ≤ leq ≥ geq ≠ neq ∞ infty √ surd ⟨ langle ⟩ rangle]]):gmatch(
    "([^ \n]+) ([^ \n]+)"
  )
do
  TEX[letter] = "$\\" .. name .. "$"
end

---How each dialect spells a run.
---@type table<string, fun(run: lectern.Run): string>
local DIALECTS = {
  plain = function(run) return (run.shift or "") .. run.text end,
  enhanced = function(run)
    local words = run.text:gsub("[_^{}@&~\\]", "\\%0"):gsub("^ ", "\u{A0}"):gsub(" $", "\u{A0}") -- SVG drops those spaces
    local face = run.italic and "/:Italic " or ""
    return (run.shift or run.italic) and ("%s{%s%s}"):format(run.shift or "", face, words) or words
  end,
  latex = function(run)
    local words = run.text:gsub(utf8.charpattern, TEX)
    words = run.italic and ("\\textit{%s}"):format(words) or words
    return run.shift and ("\\text%sscript{%s}"):format(run.shift == "^" and "super" or "sub", words) or words
  end,
}

---Whether any of the lines needs gnuplot's enhanced text.
---@param lines lectern.Line[]
---@return boolean
function label.is_styled(lines)
  for _, line in ipairs(lines) do
    for _, run in ipairs(line) do
      if run.shift or run.italic then
        return true
      end
    end
  end
  return false
end

---@param lines lectern.Line[]
---@param dialect "plain"|"enhanced"|"latex"
---@param separator? string between the lines
---@return string
function label.spell(lines, dialect, separator)
  return table.concat(
    lists.map(lines, function(line) return table.concat(lists.map(line, DIALECTS[dialect])) end),
    separator or "\n"
  )
end

return label
