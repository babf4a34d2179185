"""Flask-SocketIO, for gunicorn's gevent worker. A POST's body goes to every socket."""

from flask import Flask, request
from flask_socketio import SocketIO

app = Flask(__name__)
socketio = SocketIO(app, async_mode="gevent")


@app.route("/send", methods=["GET", "POST"])
def send() -> str:
    socketio.emit("broadcast", request.get_data(as_text=True))
    return ""
