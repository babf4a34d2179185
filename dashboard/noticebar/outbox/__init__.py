"""One outbox for every channel, and SMTP as its first transport. It knows nothing of notices.

channel.py   what a channel gives the outbox, and the errors that it raises
store.py     queueing, leasing, retrying and purging
sending.py   the job that sends one channel's messages
flights.py   the messages that are being sent, and those that hang
health.py    whether a failure is one message's fault or the whole channel's
smtp.py      the transport for mail, with setup.py, message.py and addresses.py
"""
