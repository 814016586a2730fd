-- What a model gives for rows of inputs, and the classes that its probabilities point to.
local core = require("lectern.core")
local lists = require("lectern.base.lists")
local members = require("lectern.fit.member")
local mixture = require("lectern.fit.mixture")

local answers = {}

---For each row, the place of its greatest number.
---@param probabilities lectern.Array
---@return integer[]
function answers.likeliest(probabilities)
  local places, greatest = {}, probabilities:max(2):totable()
  for class = select(2, probabilities:shape()), 1, -1 do
    for row, probability in ipairs(core.column(probabilities, class)) do
      places[row] = (probability == greatest[row] or not places[row]) and class or places[row]
    end
  end
  return places
end

---@param probabilities lectern.Array
---@param classes string[]
---@return string[]
function answers.class_names(probabilities, classes)
  return lists.map(answers.likeliest(probabilities), function(class) return classes[class] end)
end

---The targets, or the classes' probabilities.
---@param self lectern.Model
---@param inputs lectern.Array in which NaN is a gap
---@return lectern.Array
function answers.of(self, inputs)
  local weights = lists.map(self._members, function(member) return member.weight end)
  return mixture.apply(
    { weights = weights, sharpness = self._sharpness, not_negative = self._not_negative },
    function(m) return members.predict(self._members[m], inputs) end
  )
end

return answers
