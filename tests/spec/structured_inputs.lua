-- Teachers whose inputs have a covariance, come from a mixture, or lie on a manifold.
local helper = require("helper")
local lectern = require("lectern")

local array, refuses = lectern.array, helper.refuses

local function covariance_of(x)
  local centred = x - x:mean(1)
  return centred:transpose():dot(centred) / #x
end

local function teacher_with(inputs, width, precision)
  return lectern.teacher { layers = { width, 3, 1 }, inputs = inputs, precision = precision, seed = 1 }
end

local MAP = lectern.network { layers = { 3, 70 }, output = "tanh", seed = 5 }
local STRUCTURES = {
  matrix = { covariance = { { 2, 1, 0 }, { 1, 1, -0.5 }, { 0, -0.5, 3 } } },
  diagonal = { covariance = { 4, 0, 0.25 } },
  mixture = { mixture = { { 3, 0, 1 }, { -3, 2, 1 } }, sd = 0.5 },
  manifold = { manifold = MAP },
}

for _, precision in ipairs { "double", "single" } do
  describe("in " .. precision .. " precision", function()
    local function inputs(structure, width)
      return teacher_with(structure, width, precision):sample(100000):inputs()
    end

    it("inputs have their covariance, and no mean", function()
      local x = inputs(STRUCTURES.matrix, 3)
      assert.near(0, (covariance_of(x) - STRUCTURES.matrix.covariance):norm() + x:mean(1):norm(), 0.05)
      x = inputs(STRUCTURES.diagonal, 3)
      assert.near(0, (covariance_of(x) - { { 4, 0, 0 }, { 0, 0, 0 }, { 0, 0, 0.25 } }):norm(), 0.05)
      assert.near(3, (x:transpose()[1] ^ 4):mean() / 16, 0.1) -- as for a Gaussian
    end)

    it("a covariance of low rank keeps the inputs in its span", function()
      local factor = lectern.rng(3):array(20, 4)
      local covariance = factor:dot(factor:transpose())
      local measured = covariance_of(inputs({ covariance = covariance }, 20))
      assert.near(0, (measured - covariance):norm() / covariance:norm(), 0.02)
      assert.near(0, measured:eigen({ vectors = false })[5], 1e-10)
    end)

    it("a mixture has its centres in equal shares", function()
      local x = inputs(STRUCTURES.mixture, 3)
      assert.near(0, (x:mean(1) - { 0, 1, 1 }):norm(), 0.03)
      assert.near(0, (covariance_of(x) - { { 9.25, -3, 0 }, { -3, 1.25, 0 }, { 0, 0, 0.25 } }):norm(), 0.03)
    end)

    it("each row is its plain draws times their scales, plus one centre, at any width", function()
      for _, width in ipairs { 1, 2, 3, 7, 15, 16, 17, 63, 64, 65, 200 } do
        local function sample(structure) return teacher_with(structure, width, precision):sample(150):inputs() end
        local plain, centres = sample("normal"), lectern.rng(width):array(3, width)
        local variances = centres[1] ^ 2
        assert.near(0, (sample { covariance = variances } - plain * variances ^ 0.5):norm(), 1e-4)
        local used = {}
        for _, offset in ipairs(sample { mixture = centres, sd = 0.5 } - plain * 0.5) do
          local c = 1
          while (offset - centres[c]):norm() > 1e-4 do
            c = c + 1
            assert(c <= 3, "a row has no centre")
          end
          used[c] = true
        end
        assert.same({ true, true, true }, used)
      end
    end)

    it("a manifold makes the inputs from the latents that the teacher answers", function()
      local plain = teacher_with("normal", 3, precision):sample(200)
      local data = teacher_with(STRUCTURES.manifold, 3, precision):sample(200)
      assert.is_true(data:targets() == plain:targets())
      assert.near(0, (data:inputs() - MAP:predict(plain:inputs())):norm(), 1e-4)
    end)
  end)
end

describe("a structure", function()
  it("may have variances of very different sizes, or be nearly singular", function()
    local x = teacher_with({ covariance = { { 1e-30, 0 }, { 0, 1e10 } } }, 2):sample(10000):inputs()
    assert.near(1, covariance_of(x)[1][1] / 1e-30, 0.05)
    local smooth = {}
    for i = 1, 60 do
      smooth[i] = (-(array(lectern.range(1, 60)) - i) ^ 2 / 200):map(math.exp)
    end
    x = teacher_with({ covariance = smooth }, 60):sample(20000):inputs()
    assert.near(0, (covariance_of(x) - smooth):norm() / array(smooth):norm(), 0.04)
  end)

  for _, name in ipairs { "matrix", "diagonal", "mixture", "manifold" } do
    local function trainer_on(teacher, options)
      local net = lectern.network { layers = { name == "manifold" and 70 or 3, 4, 1 }, seed = 2 }
      return lectern.trainer {
        network = net,
        data = teacher,
        rate = 0.01,
        seed = 3,
        batch = options and options.batch,
      }
    end

    it("of the kind " .. name .. " gives a stream that can be cut, saved and loaded", function()
      for _, batch in ipairs { 1, 50 } do
        local whole, cut =
          trainer_on(teacher_with(STRUCTURES[name], 3), { batch = batch }),
          trainer_on(teacher_with(STRUCTURES[name], 3), { batch = batch })
        whole:run { updates = 1500 }
        cut:run { updates = 601 }
        cut = helper.reloaded(cut)
        cut:run { updates = 899 }
        assert.equal(helper.bits(whole.network), helper.bits(cut.network))
        local test = whole.data:sample(500)
        assert.is_true(whole.network:error(test) < 0.7 * trainer_on(whole.data).network:error(test))
      end
    end)
  end

  it("is part of what a stored result depends on", function()
    local script = helper.file(
      [[
      local teacher = lectern.teacher { layers = { 1, 1 }, inputs = { covariance = { tonumber(arg[1]) } } }
      print(lectern.sweep({ store = "s.db", run = function() return { x = teacher:sample(1):inputs()[1][1] } end })[1].x)]]
    )
    local folder = helper.folder()
    local function first_input(variance)
      return tonumber((helper.output({ script, variance }, { folder = folder })))
    end
    assert.near(2 * first_input("1"), first_input("4"), 1e-12)
  end)

  it("is refused if it does not suit", function()
    refuses("negative variance", teacher_with, { covariance = { { 1, 2 }, { 2, 1 } } }, 2)
    refuses("negative variance", teacher_with, { covariance = { { 0, 1 }, { 1, 0 } } }, 2)
    refuses("negative variance", teacher_with, { covariance = { { 0, 1 }, { 1, 1 } } }, 2)
    refuses("negative variance", teacher_with, { covariance = { 1, -1 } }, 2)
    refuses("must be symmetric", teacher_with, { covariance = { { 1, 0.5 }, { 0, 1 } } }, 2)
    refuses("is for 3 inputs, but the network takes 2", teacher_with, STRUCTURES.mixture, 2)
    refuses("the manifold takes 3 latents", teacher_with, STRUCTURES.manifold, 70)
    refuses("just one of", teacher_with, { covariance = { 1 }, manifold = MAP }, 3)
    refuses("only for a mixture", teacher_with, { covariance = { 1 }, sd = 1 }, 1)
    refuses('did you mean "covariance"', teacher_with, { covarience = { 1 } }, 1)
  end)
end)
