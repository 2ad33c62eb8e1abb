"""dotlab's command line in a checkout. Once it is installed, `dotlab` is the same command."""

from dotlab.commands import main

if __name__ == "__main__":
    main()
