-- The server's additions to LSP, as docs/protocol.md gives them.

local M = {}

local TIMEOUT_MS = 5000

---@class hlsl_bindings.Selection
---@field entry? string
---@field variant? string

local function document(shader)
  return { textDocument = vim.lsp.util.make_text_document_params(shader) }
end

--- Neovim 0.12 reads JSON's null as `vim.NIL`, which is true in a condition; 0.11 reads it as nil.
local function without_nulls(map)
  return type(map) == 'table'
      and vim.json.decode(vim.json.encode(map), { luanil = { object = true } })
    or nil
end

---@param shader integer
---@return vim.lsp.Client?
function M.client(shader)
  return vim.lsp.get_clients({ name = 'hlsl_bindings', bufnr = shader })[1]
end

--- Calls back with the map, or with nil when there is nothing to show. Does not call back when the
--- request fails, as it does when an edit overtakes it.
---@param shader integer
---@param on_map fun(map?: table)
function M.request_map(shader, on_map)
  local client = M.client(shader)
  if not client then
    return on_map(nil)
  end
  client:request('hlslBindings/bindingMap', document(shader), function(failure, map)
    if not failure then
      on_map(without_nulls(map))
    end
  end, shader)
end

---@param shader integer
---@return table?
function M.wait_for_map(shader)
  local client = M.client(shader)
  local response = client
    and client:request_sync('hlslBindings/bindingMap', document(shader), TIMEOUT_MS, shader)
  return response and without_nulls(response.result)
end

--- Changes the entry point or the variant that a shader shows, and keeps the other.
---@param shader integer
---@param change hlsl_bindings.Selection
function M.select(shader, change)
  local client, shown = M.client(shader), M.wait_for_map(shader)
  if client and shown then
    client:notify('hlslBindings/select', {
      textDocument = document(shader).textDocument,
      entry = change.entry or shown.entry or vim.NIL,
      variant = change.variant or shown.variant or vim.NIL,
    })
  end
end

return M
