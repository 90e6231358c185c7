from uiai_cli.main import main

main()
