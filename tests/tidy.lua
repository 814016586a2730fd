-- Removes the tests' folders when busted is done.
require("busted").subscribe({ "exit" }, function()
  require("helper").clean_up()
  return nil, true
end)
