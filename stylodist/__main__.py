from stylodist.cli.main import script

script()
