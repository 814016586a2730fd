-- The flags that do their job and end the program.
local core = require("lectern.core")

-- The gaps take the flags that scripts share, and the protocols.
local USAGE = [[
Usage: lectern [OPTIONS] [SCRIPT | PROTOCOL | -] [ARGUMENTS]

A workbench for experiments on how small neural networks generalise and overfit.
With no script it opens a prompt; type help() there.

  -e CODE          run a line of Lua
  -l [NAME=]MODULE load a module into a global
  -i               open the prompt afterwards
  -                read the script from standard input
%s
  --list           name the bundled protocols; each takes --help
  --copy PROTOCOL  write a protocol's script here, to edit
  --reference      print the reference manual
  -v, --version    print the version and the kernel in use
  -h, --help       print this

Protocols:
%s]]

---@type table<string, fun(take_value: fun(): string)>
local commands = {
  ["--help"] = function()
    local listing = require("lectern.shell.protocols").listing():gsub("[^\n]+", "  %0")
    io.write(USAGE:format(require("lectern.shell.options").shared_usage(), listing))
  end,
  ["--version"] = function()
    print(("lectern %s (%s, %s kernel)"):format(core.version, _VERSION, core.kernel))
  end,
  ["--list"] = function() io.write(require("lectern.shell.protocols").listing()) end,
  ["--copy"] = function(take_value)
    local copy = require("lectern.shell.protocols").copy(take_value())
    print(("Wrote %s. Run it with: lectern %s"):format(copy, copy))
  end,
  ["--reference"] = function() io.write(require("lectern.shell.help.render").manual()) end,
}
commands["-h"] = commands["--help"]
commands["-v"] = commands["--version"]

return commands
