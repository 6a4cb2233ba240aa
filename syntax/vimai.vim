" [AI Response]: vimai's own lines, and as much Markdown as answers use. The stock Markdown syntax
" loads HTML, CSS and YAML, lets a stray `_` run on through later turns, and is slow to redraw.

if exists('b:current_syntax')
  finish
endif

syntax spell notoplevel

syntax match vimaiHeading /^#\{1,6} .*/
syntax match vimaiBullet /^\s*\%([-*+]\|\d\+[.)]\)\ze\s/
syntax match vimaiQuote /^>\%( .*\)\=$/
syntax match vimaiRule /^\%(---\+\|\*\*\*\+\)$/
syntax match vimaiItalic /\*[^* ]\%([^*]*[^* ]\)\=\*\w\@!/
syntax match vimaiBold /\*\*[^* ].\{-}\*\*/ contains=vimaiInline
syntax match vimaiInline /`[^`]\+`/
syntax match vimaiLink /\[[^][]\+]([^() ]\+)/

for [s:kind, s:mark] in items(filter(copy(vimai#transcript#marks()), 'v:key !=# "note"'))
  execute printf('syntax match vimai%s /^\V%s\.\*/', substitute(s:kind, '.', '\u&', ''), s:mark)
endfor

let b:current_syntax = 'vimai'
let b:vimai_fences = []
call vimai#fences#region('vimaiCode', '[^`]*', '')
call vimai#fences#sync()
call vimai#fences#define()

" A colour scheme clears these.
function! s:colour() abort
  highlight default vimaiBold term=bold cterm=bold gui=bold
  highlight default vimaiItalic term=italic cterm=italic gui=italic
  " A grey that reads on light and on dark. Comment is a bright colour in many schemes.
  execute 'highlight default vimaiDim guifg=#808080 ctermfg=' .. (&t_Co >= 256 ? 244 : 'DarkGray')
endfunction

call s:colour()
augroup vimai_colours
  autocmd! ColorScheme * call s:colour()
augroup END

highlight default link vimaiQuestion Statement
highlight default link vimaiLabel vimaiDim
highlight default link vimaiTool vimaiDim
highlight default link vimaiReasoning vimaiDim
highlight default link vimaiFence vimaiDim
highlight default link vimaiRule vimaiDim
highlight default link vimaiError WarningMsg
highlight default link vimaiHeading Title
highlight default link vimaiBullet Special
highlight default link vimaiQuote Comment
highlight default link vimaiInline String
highlight default link vimaiLink Underlined
