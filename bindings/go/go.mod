module fpindex

go 1.18
