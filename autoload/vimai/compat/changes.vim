" Tells vimai#anchor#changed() of each change to a buffer's lines.

let s:ATTACH = 'vim.api.nvim_buf_attach(_A, false, {'
      \ .. 'on_lines = function(_, buffer, _, first, old, new)'
      \ .. '  vim.fn["vimai#anchor#changed"](buffer, first + 1, old + 1, new - old) end,'
      \ .. 'on_reload = function() end,'
      \ .. 'on_detach = function(_, buffer) vim.fn["vimai#compat#changes#forget"](buffer) end})'

let s:watched = {}

function! vimai#compat#changes#watch(buffer) abort
  if has_key(s:watched, a:buffer)
    return vimai#compat#changes#flush(a:buffer)
  endif
  let s:watched[a:buffer] = has('nvim')
        \ ? luaeval(s:ATTACH, a:buffer) : listener_add(function('s:report'), a:buffer)
endfunction

" Vim holds changes back until it redraws.
function! vimai#compat#changes#flush(buffer) abort
  if !has('nvim') && bufloaded(a:buffer)
    call listener_flush(a:buffer)
  endif
endfunction

" Neovim stops reporting when a buffer is unloaded.
function! vimai#compat#changes#forget(buffer) abort
  silent! call remove(s:watched, a:buffer)
endfunction

function! s:report(buffer, start, end, added, changes) abort
  for change in a:changes
    call vimai#anchor#changed(a:buffer, change.lnum, change.end, change.added)
  endfor
endfunction
