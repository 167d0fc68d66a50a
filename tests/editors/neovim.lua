-- Drives the plugin and the real server in headless Neovim, from a copy of `workspace`.
-- The steps build on each other, so the first failure ends the run.

local api = vim.api
local PATIENCE_MS = 30000
local passed = 0

local function step(name, body)
  body()
  passed = passed + 1
  io.write('ok ', name, '\n')
end

local function text_of(buffer)
  return table.concat(api.nvim_buf_get_lines(buffer, 0, -1, false), '\n')
end

local function wait_until(what, condition)
  assert(vim.wait(PATIENCE_MS, condition, 10), 'timed out waiting for ' .. what)
end

local function wait_for_text(buffer, pattern)
  local found = vim.wait(PATIENCE_MS, function()
    return text_of(buffer):find(pattern) ~= nil
  end, 10)
  assert(found, ('no "%s" in:\n%s'):format(pattern, text_of(buffer)))
end

local function go_to(pattern)
  assert(vim.fn.search(pattern, 'cw') > 0, 'no ' .. pattern)
end

local function press_enter_on(pattern)
  go_to(pattern)
  api.nvim_feedkeys(vim.keycode('<CR>'), 'x', false)
end

vim.cmd.edit('shader.hlsl')
local shader = api.nvim_get_current_buf()
local shader_window = api.nvim_get_current_win()
local table_buffer

local function errors()
  return vim.diagnostic.get(shader, { severity = vim.diagnostic.severity.ERROR })
end

step('shaders get a file type', function()
  for _, name in ipairs({ 'a.hlsl', 'a.hlsli', 'a.fx', 'a.usf', 'a.ush', 'a.compute' }) do
    assert(vim.filetype.match({ filename = name }) == 'hlsl', name)
  end
end)

step('the overlap is reported on its register', function()
  wait_until('an error', function()
    return #errors() == 1
  end)
  local found = errors()[1]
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
  local lenses = client:request_sync('textDocument/codeLens', document, PATIENCE_MS, shader).result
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
  wait_until('the error to go', function()
    return #errors() == 0
  end)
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

io.write(('neovim: %d passed, 0 failed\n'):format(passed))
