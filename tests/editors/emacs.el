;;; emacs.el --- A shader in real Emacs; `run' sets the scene  -*- lexical-binding: t -*-

(defun wait-until (what holds)
  "Let the server talk until HOLDS, or fail with WHAT."
  (let ((deadline (+ (float-time) 60)))
    (while (not (funcall holds))
      (when (> (float-time) deadline)
        (error "Timed out: %s" what))
      (accept-process-output nil 0.1))))

(defun overlaps ()
  "The findings of overlapping registers."
  (flymake-start)
  (seq-filter (lambda (it) (string-search "overlaps" (flymake-diagnostic-text it)))
              (flymake-diagnostics)))

(find-file "shader.hlsl")
;; Eglot connects after the command that opened the file, and a batch has no command loop.
(run-hooks 'post-command-hook)
(wait-until "the overlap" #'overlaps)
(message "ok the overlap is reported")

(let* ((overlap (car (overlaps)))
       (fixes (eglot-code-actions (flymake-diagnostic-beg overlap) (flymake-diagnostic-end overlap))))
  (eglot-execute (eglot-current-server) (car fixes)))
(eglot--signal-textDocument/didChange)
(wait-until "the fix" (lambda () (and (string-search "register(t4)" (buffer-string)) (not (overlaps)))))
(message "ok the quick fix moves the texture")
