---@meta

-- Arrays
-- See doc/arrays.md

---Makes a vector from a list of numbers, or a matrix from a list of rows.
---
---Whatever takes a list or rows of numbers also takes an array.
---
---```lua
---local a = lectern.array { { 1, 2 }, { 3, 4 } }
---print(a[2][1], (a - a:mean(1)) * 10)
---```
---@param values number[]|number[][]
---@return lectern.Array array
function lectern.array(values) end

---A vector or a matrix of doubles, which never changes. `#a` counts the elements of a vector or the
---rows of a matrix, and `a[i]` is one of them, so `a[i][j]` is a number.
---
---`+`, `-`, `*`, `/` and `^` work element by element. A number goes with every element, and a row
---with every row of a matrix. `==` compares shapes and elements.
---@class lectern.Array
---@field [integer] any An element of a vector, or a row of a matrix as a vector.
---@operator len: integer
---@operator unm: lectern.Array
---@operator add(lectern.Array|number|number[]): lectern.Array
---@operator sub(lectern.Array|number|number[]): lectern.Array
---@operator mul(lectern.Array|number|number[]): lectern.Array
---@operator div(lectern.Array|number|number[]): lectern.Array
---@operator pow(lectern.Array|number|number[]): lectern.Array
local array = {} -- array

---The length of a vector, or the numbers of rows and columns of a matrix.
---
---```lua
---print(lectern.array({ { 1, 2, 3 }, { 4, 5, 6 } }):shape())
---```
---@return integer rows
---@return integer? columns
function array:shape() end

---A copy as a plain list, or a list of rows.
---
---```lua
---print(table.concat((lectern.array { 1, 2, 3 } ^ 2):totable(), " "))
---```
---@return any[] values
function array:totable() end

---The matrix product. Two vectors give a number, and a matrix and a vector give a vector.
---
---```lua
---local a = lectern.array { { 1, 2 }, { 3, 4 } }
---print(a:dot(a), a:dot { 1, -1 }, a[1]:dot(a[2]))
---```
---@param other number[]|number[][]
---@return any product
function array:dot(other) end

---The matrix with its rows as columns. A vector stays as it is.
---
---```lua
---print(lectern.array({ { 1, 2, 3 } }):transpose())
---```
---@return lectern.Array transposed
function array:transpose() end

---An array of what a function gives for each element.
---
---```lua
---print(lectern.array({ 1, 4, 9 }):map(math.sqrt))
---```
---@param transform fun(value: number): number
---@return lectern.Array mapped
function array:map(transform) end

---The sum of all the elements, or of each column or row.
---
---```lua
---local a = lectern.array { { 1, 2 }, { 3, 4 } }
---print(a:sum(), a:sum(1))
---```
---@param dimension? integer 1 gives a vector with a sum for each column, and 2 one for each row.
---@return any sum
function array:sum(dimension) end

---The mean of all the elements, or of each column or row.
---
---```lua
---print(lectern.rng():array(1000, 3):mean(1))
---```
---@param dimension? integer 1 gives a vector with a mean for each column, and 2 one for each row.
---@return any mean
function array:mean(dimension) end

---The root of the sum of squares: of all the elements, or of each column or row.
---
---```lua
---print(lectern.array({ { 3, 4 }, { 5, 12 } }):norm(2))
---```
---@param dimension? integer 1 gives a vector with a length for each column, and 2 one for each row.
---@return any norm
function array:norm(dimension) end

---The least element, or that of each column or row. It is NaN if any element is.
---
---```lua
---print(lectern.array({ { 1, 5 }, { 3, 4 } }):min(2))
---```
---@param dimension? integer 1 gives a vector with one for each column, and 2 one for each row.
---@return any min
function array:min(dimension) end

---The greatest element, or that of each column or row. It is NaN if any element is.
---
---```lua
---print(lectern.array({ { 1, 5 }, { 3, 4 } }):max(2))
---```
---@param dimension? integer 1 gives a vector with one for each column, and 2 one for each row.
---@return any max
function array:max(dimension) end

---@class lectern.SolveOptions
---@field ridge? number The penalty on the sum of the squared unknowns. Default: 0.
---@field cutoff? number Singular values under this share of the greatest count as zero. Default: what rounding could have made of a zero.

---Solves a·x = b, or comes as near as least squares can.
---
---It minimises the sum of the squares of a·x − b, plus `ridge` times that of x. Where several x do equally
---well, as with fewer equations than unknowns, it gives the shortest.
---
---```lua
---local a = lectern.array { { 1, 0 }, { 1, 1 }, { 1, 2 } }
---print(a:solve { 1, 3, 5 }, a:solve({ 1, 3, 5 }, { ridge = 0.5 }))
---```
---@param b number[]|number[][] A number for each row of the matrix, or a row of them for several problems at once.
---@param options? lectern.SolveOptions
---@return lectern.Array x
function array:solve(b, options) end

---@class lectern.DecomposeOptions
---@field vectors? boolean With false it returns only the values, which is quicker. Default: true.

---The singular value decomposition, so that the matrix is `(U * values):dot(V:transpose())`.
---
---U and V have as many columns as the matrix's shorter side. The largest element in each column of V is positive.
---
---```lua
---local U, values, V = lectern.array({ { 3, 0 }, { 4, 5 }, { 0, 0 } }):svd()
---print(values, (U * values):dot(V:transpose()))
---```
---@param options? lectern.DecomposeOptions
---@return lectern.Array U Orthonormal columns.
---@return lectern.Array values The singular values, the greatest first.
---@return lectern.Array V Orthonormal columns.
function array:svd(options) end

---The eigenvalues and eigenvectors of a symmetric matrix.
---
---```lua
---local values, vectors = lectern.array({ { 2, 1 }, { 1, 2 } }):eigen()
---print(values, vectors:transpose()[1])
---```
---@param options? lectern.DecomposeOptions
---@return lectern.Array values The greatest first.
---@return lectern.Array vectors One in each column, of length 1 and with its largest element positive.
function array:eigen(options) end

---Writes the array in NumPy's format, whole or not at all, for `numpy.load` and `lectern.load`.
---
---```lua
---lectern.rng():array(2, 3):save("draws.npy")
---print(lectern.load("draws.npy"))
---```
---@param path string
function array:save(path) end
