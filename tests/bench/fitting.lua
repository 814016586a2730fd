-- The default fit on public tables, beside CatBoost's recorded errors and processor times. The folder `tabular` in
-- LECTERN_PUBLIC_DATA has each table as NAME.csv, and CatBoost's figures in peers.tsv.
local lectern = require("lectern")
local timing = require("timing")

local FOLDS = 5 -- CatBoost was tested on every fifth row, which is the first turn here

-- Writes every fifth row to one file, and the others to another.
local function split(path, turn, train_path, test_path)
  local train <close>, row = assert(io.open(train_path, "w")), 0
  local test <close> = assert(io.open(test_path, "w"))
  for line in io.lines(path, "L") do
    local is_held = (row + turn - 1) % FOLDS == 0
    train:write((row == 0 or not is_held) and line or "")
    test:write((row == 0 or is_held) and line or "")
    row = row + 1
  end
end

-- The mean of the log loss, or of the squared error.
local function test_loss(model, path)
  local rows, target, sum = model:apply(path), model.target_names[1], 0
  for _, row in ipairs(rows) do
    if model.classes then
      sum = sum - math.log(row["probability_" .. row[target]] or 1e-15)
    else
      sum = sum + (row[target] - row["predicted_" .. target]) ^ 2
    end
  end
  return sum / #rows
end

local function measure(peer, path)
  local folder <close> = timing.folder()
  local train, test = folder.path .. "/train.csv", folder.path .. "/test.csv"
  local row, reported, tested = { table = peer.table, metric = peer.metric }, 0, 0
  local root = peer.metric == "rmse" and 0.5 or 1
  for turn = 1, FOLDS do
    split(path, turn, train, test)
    local model
    local seconds = timing.seconds(function() model = lectern.fit(train, { seed = 1, workers = 1 }) end, 1)
    local loss = test_loss(model, test)
    reported = reported + (model.errors[1].log_loss or model.errors[1].network ^ 2)
    tested = tested + loss
    if turn == 1 then
      row.error, row.time = loss ^ root / peer.catboost, seconds / peer.catboost_cpu_seconds
      row.reported = (reported / tested) ^ root
    end
  end
  row.reported_in_all_turns = (reported / tested) ^ root
  return row
end

return function()
  local data = os.getenv("LECTERN_PUBLIC_DATA")
  if not data then
    return print("\nFor the fit's accuracy, set LECTERN_PUBLIC_DATA.")
  end
  local rows = {}
  for i, peer in ipairs(lectern.frame(data .. "/tabular/peers.tsv")) do
    rows[i] = measure(peer, ("%s/tabular/%s.csv"):format(data, peer.table))
  end
  local title = "The test error and the time over CatBoost's, and the reported error over the test error"
  timing.show(title, rows, { "table", "metric", "error", "time" })
  local all = lectern.frame(rows)
  for metric, outlier in pairs { rmse = "meats", logloss = "anneal" } do
    local usual = all:where(function(row) return row.metric == metric and row.table ~= outlier end)
    print(("%s, without %s: %.3f"):format(metric, outlier, timing.geometric_mean(usual:column("error"))))
  end
  for _, name in ipairs { "time", "reported", "reported_in_all_turns" } do
    print(("%s: %.3f"):format(name, timing.geometric_mean(all:column(name))))
  end
end
