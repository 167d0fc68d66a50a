-- `:checkhealth hlsl_bindings`: checks each step of the set-up, and says how to mend it.

local health = vim.health
local M = {}

local VERSION_TIMEOUT_MS = 5000

local function check_program(command)
  if type(command) ~= 'table' then
    return health.info('`cmd` is a function, so the program is not checked')
  end
  local program = vim.fn.exepath(command[1])
  if program == '' then
    return health.error(('`%s` was not found'):format(command[1]), {
      'Put hlsl-bindings on PATH, or say where it is:',
      "vim.lsp.config('hlsl_bindings', { cmd = { 'path/to/hlsl-bindings', 'server' } })",
    })
  end
  local result = vim.system({ program, '--version' }, { text = true }):wait(VERSION_TIMEOUT_MS)
  if result.code == 0 and vim.startswith(result.stdout, 'hlsl-bindings ') then
    health.ok(('%s at %s'):format(vim.trim(result.stdout), program))
  else
    health.error(
      ('%s does not run as hlsl-bindings: %s'):format(program, vim.trim(result.stderr or ''))
    )
  end
end

local function check_filetype()
  local filetype = vim.filetype.match({ filename = 'shader.hlsl' })
  if filetype == 'hlsl' then
    health.ok('.hlsl files have the file type `hlsl`')
  else
    health.error(
      ('.hlsl files have the file type `%s`, not `hlsl`'):format(filetype or ''),
      "Add this plugin to 'runtimepath' during start-up, so that its ftdetect script runs."
    )
  end
end

function M.check()
  health.start('hlsl-bindings')
  if vim.fn.has('nvim-0.11.3') == 0 then
    return health.error('Neovim 0.11.3 or newer is needed')
  end
  check_program(vim.lsp.config.hlsl_bindings.cmd)
  check_filetype()
  if vim.lsp.is_enabled('hlsl_bindings') then
    health.ok('The server is enabled')
  else
    health.warn('The server is not enabled', "Call vim.lsp.enable('hlsl_bindings') in init.lua.")
  end
  for _, client in ipairs(vim.lsp.get_clients({ name = 'hlsl_bindings' })) do
    health.info('Running in ' .. (client.root_dir or 'no workspace'))
  end
end

return M
