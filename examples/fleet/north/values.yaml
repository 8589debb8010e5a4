SITE: north
TIME_SERVER: ntp.example.com
