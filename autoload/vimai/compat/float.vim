" Neovim's floating windows. A Vim popup cannot take the cursor, so Vim gets splits.

function! vimai#compat#float#exists() abort
  return has('nvim')
endfunction

function! vimai#compat#float#is(window) abort
  return has('nvim') && win_gettype(a:window) ==# 'popup'
endfunction

" The place for a float of this size, with its border within the screen.
function! vimai#compat#float#centred(width, height) abort
  let [columns, rows] = [&columns - 2, &lines - &cmdheight - 3]
  let place = {'width': min([a:width, columns]), 'height': min([a:height, rows])}
  return extend(place, {'col': (columns - place.width) / 2, 'row': (rows - place.height) / 2})
endfunction

" `place` has row, col, width and height.
function! vimai#compat#float#open(buffer, place, border) abort
  return nvim_open_win(a:buffer, 0, extend(
        \ {'relative': 'editor', 'border': a:border, 'style': 'minimal', 'noautocmd': 1}, a:place))
endfunction

function! vimai#compat#float#move(window, place) abort
  call nvim_win_set_config(a:window, extend({'relative': 'editor'}, a:place))
endfunction

" A float has no status line. Without a border it has no title either.
function! vimai#compat#float#title(window, text) abort
  silent! call nvim_win_set_config(a:window, {'title': ' ' .. a:text .. ' '})
endfunction

" The screen rows that the window's text needs.
function! vimai#compat#float#rows(window) abort
  return nvim_win_text_height(a:window, {'end_row': min([line('$', a:window), &lines]) - 1}).all
endfunction
