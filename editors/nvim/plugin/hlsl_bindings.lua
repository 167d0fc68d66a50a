vim.api.nvim_create_user_command('HlslBindings', function(command)
  require('hlsl_bindings').command(command.args, command.mods)
end, {
  desc = 'Show the binding table of this shader, for the given entry point or variant',
  nargs = '?',
  complete = function(typed)
    return require('hlsl_bindings').complete(typed)
  end,
})

for name, link in pairs({
  HlslBindingsTitle = 'Title',
  HlslBindingsRegister = 'Number',
  HlslBindingsUsed = 'Identifier',
  HlslBindingsUnused = 'Comment',
  HlslBindingsType = 'Type',
  HlslBindingsFree = 'DiagnosticOk',
  HlslBindingsRoot = 'Special',
  HlslBindingsShared = 'DiagnosticWarn',
  HlslBindingsFault = 'DiagnosticError',
}) do
  vim.api.nvim_set_hl(0, name, { link = link, default = true })
end
