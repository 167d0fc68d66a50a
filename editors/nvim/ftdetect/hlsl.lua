-- Neovim has no file type for HLSL. These extensions are the ones that the server knows.
vim.filetype.add({
  extension = {
    cginc = 'hlsl',
    compute = 'hlsl',
    fx = 'hlsl',
    fxh = 'hlsl',
    hlsl = 'hlsl',
    hlslh = 'hlsl',
    hlsli = 'hlsl',
    hlslinc = 'hlsl',
    usf = 'hlsl',
    ush = 'hlsl',
  },
})
