;;; hlsl-bindings.el --- Check HLSL resource bindings with Eglot  -*- lexical-binding: t -*-

;;; Commentary:

;; Gives shaders a mode, which Emacs lacks, and starts the server in it.

;;; Code:

(require 'eglot)

(define-derived-mode hlsl-mode c-mode "HLSL"
  "Major mode for HLSL shaders.")

(add-to-list 'auto-mode-alist
             '("\\.\\(hlsl[ih]?\\|hlslinc\\|fxh?\\|us[fh]\\|compute\\|cginc\\)\\'" . hlsl-mode))
(add-to-list 'eglot-server-programs '(hlsl-mode "hlsl-bindings" "server"))
(add-hook 'hlsl-mode-hook #'eglot-ensure)

(provide 'hlsl-bindings)

;;; hlsl-bindings.el ends here
