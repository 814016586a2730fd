-- The Hungarian method, by shortest augmenting paths.

---Gives each row its own column so that the total cost is minimal. There must be enough columns.
---@param costs number[][]
---@return integer[] columns for each row
return function(costs)
  local width = #costs[1]
  local row_price, column_price = {}, {}
  local owner = {} -- the row that has each column
  for column = 0, width do
    column_price[column] = 0
  end
  for new_row = 1, #costs do
    -- Column 0 holds the new row, until a path from it ends at a free column.
    local slack, came_from, reached = {}, {}, {}
    local column = 0
    owner[0] = new_row
    row_price[new_row] = 0
    while owner[column] do
      local row = owner[column]
      local min_slack, nearest = math.huge, 0
      reached[column] = true
      for other = 1, width do
        if not reached[other] then
          local reduced = costs[row][other] - row_price[row] - column_price[other]
          if reduced < (slack[other] or math.huge) then
            slack[other], came_from[other] = reduced, column
          end
          if slack[other] < min_slack then
            min_slack, nearest = slack[other], other
          end
        end
      end
      for other = 0, width do
        if reached[other] then
          row_price[owner[other]] = row_price[owner[other]] + min_slack
          column_price[other] = column_price[other] - min_slack
        else
          slack[other] = slack[other] - min_slack
        end
      end
      column = nearest
    end
    while column ~= 0 do
      owner[column] = owner[came_from[column]]
      column = came_from[column]
    end
  end
  local columns = {}
  for column = 1, width do
    if owner[column] then
      columns[owner[column]] = column
    end
  end
  return columns
end
