# What /vimai:editor shows. Claude Code drops the output of a command that fails.
vimai=${VIMAI_COMMAND:-vimai}
if command -v "$vimai" >/dev/null; then
  "$vimai" context --full 2>&1 || true
else
  echo "Cannot find $vimai. To install it, run 'uv tool install .' in vimai's folder," \
    "or set VIMAI_COMMAND to that folder's .venv/bin/vimai. Then restart Claude Code."
fi
