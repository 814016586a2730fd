-- How help finds a topic from words that are not its name.
local search = {}

---For each of our names, what people who come from other tools or papers may call it.
search.SYNONYMS = {
  accuracy = "score",
  activation = "nonlinearity, transfer function",
  batch = "minibatch, batch size",
  cross_entropy = "log loss, logloss, nll",
  cross_validated = "cross validation, cv, kfold, k fold",
  eigen = "eig, eigh, eigenvalues, spectrum, pca",
  fit = "classify, classification, regression, tabular, confusion, confusion matrix",
  flip = "label noise, noisy labels",
  frame = "dataframe, data frame, pandas, table",
  array = "tensor, matrix, vector, numpy, ndarray",
  init = "initialisation, initialization, xavier, glorot",
  markup = "greek, subscript, superscript, italics",
  network = "mlp, neural network, student, pupil",
  optimizer = "optimiser, solver",
  panels = "subplot, subplots",
  patience = "early stopping",
  plot = "chart, graph, matplotlib, scatter, error bars, colorbar, color bar",
  rate = "lr, learning rate, step size, eta",
  read = "csv, import",
  rng = "random, random numbers",
  scaler = "normalise, normalize, standardise, standardize",
  schedule = "annealing, scheduler",
  solve = "lstsq, least squares, inverse",
  sweep = "grid search, hyperparameters, parallel",
  weight_decay = "l2, regularisation, regularization",
}

---Lower case, with one space between words and at each end.
---@param words string
---@return string
local function spaced(words) return ((" " .. words:lower() .. " "):gsub("[%s%p]+", " ")) end

---@param words string
---@return string? name
function search.our_word(words)
  local wanted = spaced(words)
  for name, others in pairs(search.SYNONYMS) do
    for other in others:gmatch("[^,]+") do
      if spaced(other) == wanted then
        return name
      end
    end
  end
  return nil
end

---Whether a page has the whole words, perhaps with an ending such as that of a plural.
---@param page string
---@param words string
---@return boolean
function search.mentions(page, words)
  local stem = spaced(words):sub(1, -2)
  local plain = spaced((page:gsub("\27%[[%d;]*m", "")))
  for _, ending in ipairs { " ", "s ", "ed ", "ing ", "ting " } do
    if stem ~= "" and plain:find(stem .. ending, 1, true) then
      return true
    end
  end
  return false
end

return search
