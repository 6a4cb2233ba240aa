"""Run vimai from a checkout: the same as the `vimai` script."""

from vimai.cli import main

if __name__ == "__main__":
    raise SystemExit(main())
