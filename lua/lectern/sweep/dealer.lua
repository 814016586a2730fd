-- Deals cells out to workers. A worker gets the repeats of one combination in a row, as their runs are the
-- likeliest to fit side by side.

---@class lectern.Dealer
---@field left integer the cells not yet dealt
---@field private blocks integer[][] those that no worker has begun, the next one last; so are a block's cells
---@field private hands table<integer, integer[]> what is left of each worker's block
local Dealer = {}
Dealer.__index = Dealer

local MAX_BLOCK = 64

---@param cells integer[] the blocks come in the order of their last cells here
---@param repeats integer
---@return lectern.Dealer
function Dealer.new(cells, repeats)
  local blocks, by_first = {}, {}
  for i = #cells, 1, -1 do
    local first = cells[i] - (cells[i] - 1) % repeats % MAX_BLOCK
    local block = by_first[first]
    if block then
      block[#block + 1] = cells[i]
    else
      block = { cells[i] }
      by_first[first], blocks[#blocks + 1] = block, block
    end
  end
  return setmetatable({ left = #cells, blocks = blocks, hands = {} }, Dealer)
end

---The next cell for a worker. Once all the blocks are begun, it takes half of the fullest hand.
---@param worker integer
---@return integer?
function Dealer:deal(worker)
  if self.left == 0 then
    return nil
  end
  local hand = self.hands[worker]
  if not (hand and hand[1]) then
    hand = table.remove(self.blocks) or self:take_half()
    self.hands[worker] = hand
  end
  self.left = self.left - 1
  return table.remove(hand)
end

---@private
---@return integer[]
function Dealer:take_half()
  local fullest, half = {}, {}
  for _, hand in ipairs(self.hands) do
    fullest = #hand > #fullest and hand or fullest
  end
  for i = (#fullest + 1) // 2, 1, -1 do
    half[i] = table.remove(fullest)
  end
  return half
end

return Dealer
