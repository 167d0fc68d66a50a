-- Each feature on one shader.

local steps = require('steps')

local api = vim.api
local step, wait_until, wait_for_text = steps.step, steps.wait_until, steps.wait_for_text
local go_to, press_enter_on, text_of = steps.go_to, steps.press_enter_on, steps.text_of

vim.cmd.edit('shader.hlsl')
local shader = api.nvim_get_current_buf()
local shader_window = api.nvim_get_current_win()
local table_buffer

step('shaders get a file type', function()
  for _, name in ipairs({ 'a.hlsl', 'a.hlsli', 'a.fx', 'a.usf', 'a.ush', 'a.compute' }) do
    assert(vim.filetype.match({ filename = name }) == 'hlsl', name)
  end
end)

step('the overlap is reported on its register', function()
  steps.wait_for_errors(shader, 1)
  local found = steps.errors(shader)[1]
  local text =
    api.nvim_buf_get_text(shader, found.lnum, found.col, found.end_lnum, found.end_col, {})
  assert(found.code == 'register-overlap' and text[1] == 't2', vim.inspect(found))
end)

step('an inlay hint gives the end of the array', function()
  vim.lsp.inlay_hint.enable()
  wait_until('a hint', function()
    return vim.iter(vim.lsp.inlay_hint.get({ bufnr = shader })):any(function(hint)
      return hint.inlay_hint.position.line == 2 and vim.inspect(hint.inlay_hint.label):find('t3')
    end)
  end)
end)

step('hover gives the root parameter', function()
  go_to('albedo')
  vim.lsp.buf.hover()
  wait_until('the hover window', function()
    return vim.b[shader].lsp_floating_preview ~= nil
  end)
  local window = vim.b[shader].lsp_floating_preview
  wait_for_text(api.nvim_win_get_buf(window), '[Pp]arameter 1')
  api.nvim_win_close(window, true)
end)

step('a workspace symbol is found by its register', function()
  local found
  vim.lsp.buf.workspace_symbol('t3', {
    on_list = function(list)
      found = list.items
    end,
  })
  wait_until('the symbols', function()
    return found ~= nil
  end)
  assert(#found == 1 and found[1].text:find('cascades') and found[1].lnum == 3, vim.inspect(found))
end)

step(':HlslBindings shows the table', function()
  assert(vim.deep_equal(vim.fn.getcompletion('HlslBindings ', 'cmdline'), { 'PSMain', 'VSMain' }))
  vim.cmd('HlslBindings PSMain')
  table_buffer = api.nvim_get_current_buf()
  wait_for_text(table_buffer, 't0–3 +cascades +Texture2D[^\n]*#1 +overlap\n +t2 +albedo')
  wait_for_text(table_buffer, 't4–∞ +free')
  wait_for_text(table_buffer, '3 of 64 DWORDs')
end)

step('<CR> on a resource goes to its declaration', function()
  press_enter_on('Frame')
  assert(api.nvim_get_current_win() == shader_window)
  assert(api.nvim_get_current_line():find('^cbuffer Frame'), api.nvim_get_current_line())
  vim.cmd.buffer(shader)
end)

step('the code lens selects its entry point', function()
  local client = vim.lsp.get_clients({ bufnr = shader })[1]
  local document = { textDocument = vim.lsp.util.make_text_document_params(shader) }
  local lenses =
    client:request_sync('textDocument/codeLens', document, steps.PATIENCE_MS, shader).result
  client:exec_cmd(lenses[2].command, { bufnr = shader })
  assert(api.nvim_get_current_buf() == table_buffer)
  wait_for_text(table_buffer, 'albedo[^\n]*unused')
end)

step('<CR> on an entry point selects it', function()
  press_enter_on('PSMain')
  wait_for_text(table_buffer, '● +PSMain')
end)

step('the quick fix clears the error, in the table too', function()
  api.nvim_set_current_win(shader_window)
  go_to('Texture2D albedo')
  vim.lsp.buf.code_action({
    apply = true,
    filter = function(action)
      return action.title:find('t4') ~= nil
    end,
  })
  wait_for_text(shader, 'albedo : register%(t4%)')
  steps.wait_for_errors(shader, 0)
  wait_for_text(table_buffer, 't4 +albedo[^\n]*#1\n')
end)

step('the table follows typing', function()
  api.nvim_buf_set_lines(shader, -1, -1, false, { 'RWBuffer<uint> typed[] : register(u7);' })
  wait_for_text(table_buffer, 'u7–∞ +typed')
  api.nvim_buf_set_lines(shader, 3, 4, false, { 'Texture2D albedo : register(t8);' })
  wait_for_text(table_buffer, 't8 +albedo[^\n]*not covered')
end)

step('q closes the table, and it opens again', function()
  vim.cmd('HlslBindings')
  api.nvim_feedkeys('q', 'x', false)
  assert(not api.nvim_buf_is_valid(table_buffer) and #api.nvim_list_wins() == 1)
  vim.cmd('HlslBindings')
  wait_for_text(api.nvim_get_current_buf(), 'typed')
end)

step(':checkhealth finds the program, or says that it is missing', function()
  vim.cmd('checkhealth hlsl_bindings')
  wait_for_text(0, 'OK hlsl%-bindings %d.*OK The server is enabled')
  assert(not text_of(0):find('ERROR'), text_of(0))
  vim.lsp.config('hlsl_bindings', { cmd = { 'absent-program' } })
  vim.cmd('checkhealth hlsl_bindings')
  wait_for_text(0, 'ERROR `absent%-program` was not found')
end)
