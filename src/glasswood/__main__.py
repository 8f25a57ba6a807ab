from glasswood.cli.main import main

main()
