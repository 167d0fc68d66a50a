-- The whole set-up that docs/editors.md promises.
vim.opt.runtimepath:append(
  vim.fs.normalize(debug.getinfo(1).source:sub(2) .. '/../../../editors/nvim')
)
vim.lsp.enable('hlsl_bindings')
