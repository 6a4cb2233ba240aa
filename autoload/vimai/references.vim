" What is attached to every question until it is dropped: lines, files and commands' output.
"
" A reference has a `subject`, a `path` or `output`. It is `pending` until the server has vetted it.

let s:references = []

function! vimai#references#all() abort
  return copy(s:references)
endfunction

function! vimai#references#count() abort
  return len(s:references)
endfunction

function! vimai#references#summary() abort
  return empty(s:references) ? '' : vimai#message#count(len(s:references), 'ref')
endfunction

function! vimai#references#add(subject) abort
  let reference = s:new({'subject': a:subject})
  call vimai#subject#then(a:subject,
        \ {-> s:vet(reference, {'code': s:facts(reference)})}, {-> s:vetted(reference, {})})
endfunction

function! vimai#references#add_files(argument) abort
  " A name with spaces works as it is typed, or with backslashes as it is completed.
  let words = filereadable(a:argument) ? [a:argument] : split(a:argument, '\m\\\@<!\s\+')
  for word in words
    " Backticks would have glob() run a command.
    let plain = substitute(word, '\m\\\ze[ %#[*?$]', '', 'g')
    let paths = filereadable(plain) ? [plain] : word =~# '\m^[%#]' ? split(expand(word), "\n")
          \ : filter(glob(escape(word, '`'), 1, 1), '!isdirectory(v:val)')
    for path in empty(paths) ? [plain] : paths
      let reference = s:new({'path': fnamemodify(path, ':p')})
      call s:vet(reference, {'code': s:facts(reference)})
    endfor
  endfor
endfunction

function! vimai#references#add_output(command) abort
  if empty(a:command)
    return vimai#message#error(':AIAdd ! needs a command')
  endif
  let shell = executable(&shell) ? [&shell] : split(&shell)
  call s:vet(s:new({}), {'command': a:command, 'shell': shell + split(&shellcmdflag)})
endfunction

function! vimai#references#drop(argument) abort
  let [total, number] = [len(s:references), str2nr(a:argument)]
  if empty(a:argument)
    call map(copy(s:references), 's:remove(v:val)')
    call vimai#message#show(printf('Dropped %s.', vimai#message#count(total, 'reference')))
  elseif a:argument =~# '\m^\d\+$' && 1 <= number && number <= total
    call s:remove(s:references[number - 1])
    call vimai#message#show(printf('Dropped reference %d; %d left.', number, total - 1))
  else
    call vimai#message#error(printf('no reference %s: :AIInfo lists them', a:argument))
  endif
endfunction

" Drop those whose lines or file are gone, and return their labels.
function! vimai#references#prune(references) abort
  let labels = []
  for reference in filter(copy(a:references), '!v:val.failed && s:is_gone(v:val)')
    let reference.failed = 1
    call add(labels, reference.label)
    call s:remove(reference)
  endfor
  return labels
endfunction

function! vimai#references#facts(references) abort
  return map(filter(copy(a:references), '!v:val.pending && !v:val.failed'), 's:facts(v:val)')
endfunction

function! vimai#references#complete(lead, line, position) abort
  if a:line =~# '\m\CAIAdd\s\+!'
    return []
  endif
  return map(getcompletion(escape(a:lead, '`'), 'file'), 'fnameescape(v:val)')
endfunction

function! s:new(fields) abort
  return add(s:references, extend({'pending': 1, 'failed': 0}, a:fields))[-1]
endfunction

function! s:remove(reference) abort
  call filter(s:references, 'v:val isnot a:reference')
  call vimai#subject#release(get(a:reference, 'subject', {}))
  call vimai#status#update({})
endfunction

function! s:is_gone(reference) abort
  if has_key(a:reference, 'subject')
    return !vimai#anchor#update(a:reference.subject.anchor)
  endif
  let path = get(a:reference, 'path', '')
  return path !=# '' && !bufloaded(path) && !filereadable(path)
endfunction

function! s:facts(reference) abort
  if has_key(a:reference, 'subject')
    return vimai#subject#facts(a:reference.subject)
  elseif !has_key(a:reference, 'path')
    return a:reference.output
  endif
  let buffer = vimai#facts#buffer(a:reference.path)
  return extend({'path': a:reference.path}, !buffer ? {} : {'first': 1,
        \ 'lines': getbufline(buffer, 1, '$'), 'language': getbufvar(buffer, '&filetype')})
endfunction

function! s:vet(reference, fields) abort
  call vimai#client#request('attach', a:fields, {'ended': function('s:vetted', [a:reference])})
endfunction

function! s:vetted(reference, event) abort
  call extend(a:reference, {'pending': 0, 'failed': !has_key(a:event, 'label')})
  if a:reference.failed
    call s:remove(a:reference)
  else
    let a:reference.label = a:event.label
    if has_key(a:event, 'lines')
      let a:reference.output = {'title': a:event.title, 'lines': a:event.lines}
    endif
    call vimai#status#update({})
    call vimai#message#show(printf('Attached %s (%d in all).', a:event.label, len(s:references)))
  endif
  call vimai#queue#advance()
endfunction
