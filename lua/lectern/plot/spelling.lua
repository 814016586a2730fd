-- Spells a label for gnuplot or for LaTeX, so that it comes out as typed.
local lists = require("lectern.base.lists")

local spelling = {}

---@alias lectern.Dialect "plain"|"enhanced"|"latex" where "enhanced" is gnuplot's own markup

-- Octal escapes that start with 0 mean different things to gnuplot 5 and 6, and none here does.
local LITERAL = { ["\\"] = "\\134", ['"'] = '\\"', ["`"] = "\\140", ["@"] = "\\100", ["\n"] = "\\n" }

---A string constant that gnuplot reads back as it is, and never runs.
---@param words string
---@return string
function spelling.quote(words) return '"' .. words:gsub('[\\"`@\n]', LITERAL):gsub("[%z\1-\31]", "") .. '"' end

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
-- Letters that LaTeX has only in mathematics, each followed by its command.
local MATH_LETTERS = [[
    α alpha β beta γ gamma δ delta ε varepsilon ϵ epsilon ζ zeta η eta θ theta ι iota κ kappa
    λ lambda μ mu ν nu ξ xi π pi ρ rho ς varsigma σ sigma τ tau υ upsilon φ varphi ϕ phi χ chi ψ psi ω omega
    Γ Gamma Δ Delta Θ Theta Λ Lambda Ξ Xi Π Pi Σ Sigma Υ Upsilon Φ Phi Ψ Psi Ω Omega ο mathit{o}
    Α mathrm{A} Β mathrm{B} Ε mathrm{E} Ζ mathrm{Z} Η mathrm{H} Ι mathrm{I} Κ mathrm{K} Μ mathrm{M}
    Ν mathrm{N} Ο mathrm{O} Ρ mathrm{P} Τ mathrm{T} Χ mathrm{X}
    × times ≈ approx ≤ leq ≥ geq ≠ neq ∞ infty √ surd ⟨ langle ⟩ rangle
    ‖ Vert ∝ propto ∼ sim ≃ simeq ≪ ll ≫ gg ∂ partial ∇ nabla ∑ sum ∫ int ∈ in ⋅ cdot ℓ ell]]
for letter, name in MATH_LETTERS:gmatch("([^ \n]+) ([^ \n]+)") do
  TEX[letter] = "$\\" .. name .. "$"
end

---How each dialect spells a run.
---@type table<lectern.Dialect, fun(run: lectern.Run): string>
local DIALECTS = {
  plain = function(run) return (run.shift or "") .. run.text end,
  enhanced = function(run)
    local words = run.text:gsub("[_^{}@&~\\]", "\\%0")
    words = words:gsub("^ ", "\u{A0}"):gsub(" $", "\u{A0}") -- SVG drops plain spaces at the ends
    if run.shift or run.italic then
      return ("%s{%s%s}"):format(run.shift or "", run.italic and "/:Italic " or "", words)
    end
    return words
  end,
  latex = function(run)
    if run.latex then
      return run.latex
    end
    local words = run.text:gsub(utf8.charpattern, TEX)
    if run.italic then
      words = ("\\textit{%s}"):format(words)
    end
    if run.shift then
      words = ("\\text%sscript{%s}"):format(run.shift == "^" and "super" or "sub", words)
    end
    return words
  end,
}

---Whether any of the lines needs gnuplot's enhanced text.
---@param lines lectern.Line[]
---@return boolean
function spelling.is_styled(lines)
  for _, line in ipairs(lines) do
    for _, run in ipairs(line) do
      if run.shift or run.italic then
        return true
      end
    end
  end
  return false
end

---How a dialect sets a text so that it takes no room, and the next stands over or under it.
local OVERLAPS = { enhanced = "@%s", latex = "\\rlap{%s}" }

---A subscript and a superscript that follow each other are stacked, with the shorter one first.
---@param line lectern.Line
---@param dialect lectern.Dialect
---@return string
local function spell_line(line, dialect)
  local parts = lists.map(line, DIALECTS[dialect])
  for i = 2, dialect == "plain" and 0 or #line do
    local first, second = line[i - 1], line[i]
    local is_pair = first.shift and second.shift and first.shift ~= second.shift
    local stands_alone = not ((line[i - 2] or {}).shift or (line[i + 1] or {}).shift)
    if is_pair and stands_alone and not (dialect == "latex" and first.latex) then
      if utf8.len(first.text) > utf8.len(second.text) then
        parts[i - 1], parts[i] = parts[i], parts[i - 1]
      end
      parts[i - 1] = OVERLAPS[dialect]:format(parts[i - 1])
    end
  end
  return table.concat(parts)
end

---@param lines lectern.Line[]
---@param dialect lectern.Dialect
---@param separator? string between the lines
---@return string
function spelling.spell(lines, dialect, separator)
  local spelled = lists.map(lines, function(line) return spell_line(line, dialect) end)
  return table.concat(spelled, separator or "\n")
end

return spelling
