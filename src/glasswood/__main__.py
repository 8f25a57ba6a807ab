from glasswood.cli.app import main

main()
