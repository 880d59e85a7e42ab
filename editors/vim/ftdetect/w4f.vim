autocmd BufNewFile,BufRead *.w4f setfiletype w4f
